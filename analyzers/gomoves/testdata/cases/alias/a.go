package alias

import o "example.com/m/old"

var A = o.Open() // want `old.Open moved to example.com/m/store.Open`

var B = o.Open // want `old.Open moved`
