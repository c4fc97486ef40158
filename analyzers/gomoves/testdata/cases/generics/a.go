package generics

import "example.com/m/old"

func Make[T comparable]() old.Set[T] { // want `old.Set moved`
	return nil
}

var P *int32 = old.Int32(1) // want `old.Int32 moved`
