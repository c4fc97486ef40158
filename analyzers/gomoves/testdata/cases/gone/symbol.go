package gone

import "example.com/m/old"

var A = old.Gone() // want `old.Gone moved`
