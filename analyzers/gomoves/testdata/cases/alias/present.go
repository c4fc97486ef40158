package alias

import (
	"example.com/m/old"
	db "example.com/m/store"
)

var C = db.List() + old.Open() // want `old.Open moved`
