package names

import "example.com/m/go-legacy"

var A = legacy.Dial() // want `go-legacy.Dial moved to example.com/m/api/v2.Dial`
