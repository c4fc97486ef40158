package shadow

import "example.com/m/old"

var A = old.Stays()

func local(old struct{ Open int }) int { return old.Open }
