package cgo

// static int one(void) { return 1; }
import "C"

import "example.com/m/old"

var A = int(C.one()) + old.Open()
