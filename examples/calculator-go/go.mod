module example.com/calculator

go 1.26.0

require github.com/hermes-compat/hermes-compat v0.0.0

// In a copy of this folder, put the path of your checkout here.
replace github.com/hermes-compat/hermes-compat => ../..
