package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	progressDelay    = 500 * time.Millisecond // a shorter run shows nothing
	progressInterval = 100 * time.Millisecond
)

// Progress keeps one line of a terminal up to date during a long run. Failures
// to write it are ignored: the run matters more than its progress line.
type Progress struct {
	w   io.Writer
	now func() time.Time

	mu    sync.Mutex
	due   time.Time // when to draw next
	width int       // of the line on screen
}

// NewProgress returns a progress line on w, which should be a terminal.
func NewProgress(w io.Writer) *Progress {
	return &Progress{w: w, now: time.Now, due: time.Now().Add(progressDelay)}
}

// Update redraws the line if it is due. It is safe for concurrent use.
func (p *Progress) Update(done int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.now()
	if now.Before(p.due) {
		return
	}
	p.due = now.Add(progressInterval)
	line := "Checked " + Count(done, "file")
	p.width = max(p.width, len(line))
	_, _ = fmt.Fprintf(p.w, "\r%-*s", p.width, line)
}

// Clear erases the line, if one was drawn.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 {
		_, _ = fmt.Fprintf(p.w, "\r%s\r", strings.Repeat(" ", p.width))
		p.width = 0
	}
}
