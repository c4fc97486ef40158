package dot

import . "example.com/m/old"

var A = Open() + Stays() // want `old.Open moved`

func local(Open func() int) int { return Open() }
