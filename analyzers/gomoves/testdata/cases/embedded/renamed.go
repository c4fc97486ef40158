package embedded

import "example.com/m/old"

type B struct {
	old.Lock // want `old.Lock moved.*not rewritten`
}

var _ = B{}.Lock
