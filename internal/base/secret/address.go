package secret

import (
	"regexp"
	"strings"
	"sync"
)

// Hidden stands for a secret that has no name. It is what net/url puts for a password.
const Hidden = "xxxxx"

// The patterns are compiled on first use, so that start-up does not pay for them.
var (
	userInfo  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)([a-z][a-z0-9+]*)://([^\s/?#"<>]+)@`) })
	parameter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:[?&]|\\u0026)([\w.-]+)=([^\s&#"'<>\\)]+)`) })
)

// Addresses returns text without the passwords and keys of the addresses in it:
// what stands before the @, and the values of parameters such as ?key=.
func Addresses(text string) string { return hide(text, inAddresses(text)) }

func inAddresses(text string) (found []span) {
	if strings.Contains(text, "://") {
		for _, m := range userInfo().FindAllStringSubmatchIndex(text, -1) {
			// Over ssh, a name alone is an account. Elsewhere it may be a token.
			if !strings.HasSuffix(text[m[2]:m[3]], "ssh") || strings.Contains(text[m[4]:m[5]], ":") {
				found = append(found, span{m[4], m[5], Hidden})
			}
		}
	}
	if strings.Contains(text, "=") {
		for _, m := range parameter().FindAllStringSubmatchIndex(text, -1) {
			if Named(text[m[2]:m[3]]) {
				found = append(found, span{m[4], m[4] + len(strings.TrimRight(text[m[4]:m[5]], ".,:;")), Hidden})
			}
		}
	}
	return found
}
