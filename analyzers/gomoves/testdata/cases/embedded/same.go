package embedded

import "example.com/m/old"

type A struct {
	*old.Conn // want `old.Conn moved`
}

var _ = A{Conn: nil}.Conn
