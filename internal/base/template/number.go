package template

import (
	"regexp"
	"sync"
)

var decimal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+]?[0-9]+)?$`) })

// IsNumber reports whether text is a decimal number with no sign, which may stand for a removed constant.
func IsNumber(text string) bool { return decimal().MatchString(text) }
