package declined

import "example.com/m/old"

var A = old.List() // want `old.List moved.*the order differs`

var B = old.Legacy() // want `old.Legacy was removed.*use Conn`

var C = old.Open() // want `old.Open moved`
