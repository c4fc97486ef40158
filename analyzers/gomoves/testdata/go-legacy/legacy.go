package legacy

func Dial() int { return 0 }
