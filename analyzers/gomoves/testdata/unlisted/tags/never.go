//go:build never

package tags

import "example.com/m/old"

var A = old.Open()
