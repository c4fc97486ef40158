package gateway

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	mostNotes   = 20
	longestLine = 600
)

// log has the notes on an adapter that were printed since a time, at most a minute ago.
type log struct {
	mu    sync.Mutex
	since time.Time
	seen  map[string]bool
	full  bool
}

// mask hides the secrets in a text.
func (a *adapter) mask(text string) string {
	return a.plugin.Load().Mask(a.Chat.Console.Secrets.Mask(text))
}

// short cuts a text for a line. It masks first, as half a secret would not be known.
func (a *adapter) short(text string) string {
	if text = a.mask(text); len(text) > longestLine {
		return strings.ToValidUTF8(text[:longestLine], "") + "..."
	}
	return text
}

// say prints a change of the adapter's state.
func (a *adapter) say(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = a.short(text)
		}
	}
	a.Say("%s: %s", a.name, fmt.Sprintf(format, args...))
}

// note prints what can happen at any rate: no line twice in a minute, and only so many.
func (a *adapter) note(format string, args ...any) {
	text, l := a.short(fmt.Sprintf(format, args...)), &a.log
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.since) > time.Minute {
		l.since, l.seen, l.full = time.Now(), map[string]bool{}, false
	}
	switch {
	case l.seen[text] || l.full:
	case len(l.seen) == mostNotes:
		l.full = true
		a.say("more is left out, for up to a minute")
	default:
		l.seen[text] = true
		a.say("%s", text)
	}
}
