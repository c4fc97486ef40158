package doclinks

import "example.com/m/old"

// A is what [old.Open] returns. // want `old.Open moved`
var A = old.Open() // want `old.Open moved`
