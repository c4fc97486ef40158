package client

func Dial() int { return 0 }
