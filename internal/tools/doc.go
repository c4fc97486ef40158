// Package tools holds the programs that maintain this repository: the benchmark, and the
// generators of the built-in manifests' table and of Go upgrades to test with. None is released.
//
// It may import every other folder.
package tools
