package gone

import "example.com/m/old"

var C = old.Gone() // want `old.Gone moved`
