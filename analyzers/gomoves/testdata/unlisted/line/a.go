package line

import "example.com/m/old"

//line elsewhere.go:40
var A = old.Open()
