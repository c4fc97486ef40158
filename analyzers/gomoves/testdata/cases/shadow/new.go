package shadow

import "example.com/m/old"

func sum(store int) int {
	return store + old.Open() // want `old.Open moved`
}
