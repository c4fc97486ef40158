package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

func moved() finding.Finding {
	return finding.Finding{
		File: "a.py", Line: 12, Column: 21, Rule: finding.Moved, Severity: finding.Error,
		Old: "old.f", New: "new.f", Effect: finding.Load, Fixable: true, Message: "old.f moved to new.f; the file fails to load",
		Source: "    from old import f  # why", Covered: "f",
	}
}

func mixed() *Report {
	return &Report{
		Findings: []finding.Finding{
			moved(),
			{File: "a.py", Line: 13, Column: 1, Rule: finding.Removed, Severity: finding.Error, Old: "old.g",
				Message: "It is gone.", Reason: "it has no new home", Advice: "Use h."},
			{File: "a.py", Line: 14, Column: 1, Rule: finding.Unchecked, Severity: finding.Note, Old: "old._p", Message: "Private."},
			{File: "b.py", Rule: finding.Unparsed, Severity: finding.Warning, Message: "cannot be read"},
		},
		Files:     3,
		Manifests: []string{"one", "two"},
		Notes:     Notes{PrivateNames: "private Acme names", WithoutHost: "No host tree was read, so a move that no manifest lists is not seen."},
		Skipped:   []Skipped{{"v1", "environment"}, {"v2", "environment"}, {"v3", "cache"}, {"v4", "cache"}},
		Next:      Step{Lead: "run", Command: []string{"tool", "fix", "my plugin"}},
	}
}

func text(t *testing.T, r *Report, style Style) string {
	t.Helper()
	var b strings.Builder
	if err := Text(&b, r, style); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestText(t *testing.T) {
	const want = `a.py:12:21: old.f -> new.f
    the file fails to load
a.py:13:1: old.g -> (removed)
    It is gone.
    not rewritten: it has no new home
    advice: Use h.
b.py:1:1: warning: cannot be read

2 errors and 1 warning found in 3 files; 1 can be rewritten.
Evidence: manifests one, two. No host tree was read, so a move that no manifest lists is not seen.
Not checked: 1 file that could not be read or parsed; 1 use of private Acme names; skipped v1 (environment), v2 (environment), v3 (cache) and 1 more. List them with --list-unchecked.
Next: run
    tool fix 'my plugin'
`
	if got := text(t, mixed(), Style{}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	listed := text(t, mixed(), Style{ListUnchecked: true})
	for _, line := range []string{"a.py:14:1: note: old._p\n    Private.\n", "v4: skipped: cache\n"} {
		if !strings.Contains(listed, line) {
			t.Errorf("the list lacks %q:\n%s", line, listed)
		}
	}
}

func TestReportWithoutNotesNamesNoHost(t *testing.T) {
	const want = "No errors found in 1 file.\nEvidence: manifest go-std. A move that no manifest lists is not seen.\n"
	if got := text(t, &Report{Files: 1, Manifests: []string{"go-std"}}, Style{}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestSourceMarker(t *testing.T) {
	long := strings.Repeat("x", 200)
	for _, tc := range []struct {
		name, before, marked, after string
		line, marker                string
	}{
		{"indented", "\t\tuse(", "old.f", ")\r\n", "use(old.f)", "    ^^^^^"},
		{"wide", `"日本", `, "f", "", `"日本", f`, "        ^"},
		{"combining", "e\u0301 = ", "f", "", "e\u0301 = f", "    ^"},
		{"escaped", "'\x1b'\t", "f", " # \u202e", `'\x1b'    f # \u202e`, "          ^"},
		{"at the end", "def f(", "", "", "def f(", "      ^"},
		{"long", long + " ", "f", " " + long, "...xxxxxxxxxxxxxxxx f xxxxxx...", "                    ^"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := moved()
			f.Source = tc.before + tc.marked + tc.after
			f.Column, f.Covered = utf8.RuneCountInString(tc.before)+1, tc.marked
			got := text(t, &Report{Findings: []finding.Finding{f}}, Style{Terminal: Terminal{Width: 40}})
			if want := "    12 | " + tc.line + "\n       | " + tc.marker + "\n"; !strings.Contains(got, want) {
				t.Errorf("got\n%s\nwant in it\n%s", got, want)
			}
		})
	}
}

func TestTerminalWrapsWithoutLosingWords(t *testing.T) {
	r := mixed()
	r.Findings[0].Source = ""
	r.Findings[0].Message = strings.Repeat("many 日本語 words ", 20)
	wrapped := text(t, r, Style{Terminal: Terminal{Width: 40}})
	for line := range strings.SplitSeq(wrapped, "\n") {
		if DisplayWidth(line) > 40 {
			t.Errorf("wider than the terminal: %q", line)
		}
	}
	if !slices.Equal(strings.Fields(wrapped), strings.Fields(text(t, r, Style{}))) {
		t.Errorf("wrapping changed the words:\n%s", wrapped)
	}
}

const hostile = "a\x1b]0;title\a\r\n\x7f\u009b\u202e\u2066\U000e0001 é"

func TestUsersTextStaysText(t *testing.T) {
	f := finding.Finding{
		File: hostile, Line: 1, Column: 2, Severity: finding.Error, Old: hostile, New: hostile,
		Message: hostile, Reason: hostile, Advice: hostile, Source: hostile + "\xff", Covered: "four",
	}
	findings := []finding.Finding{f, {File: hostile, Message: hostile}}
	r := &Report{
		Findings: findings, Fix: &Fix{Fixed: findings, Failed: []Failure{{hostile, hostile}}},
		Manifests: []string{hostile}, Skipped: []Skipped{{hostile, hostile}}, Next: Step{hostile, []string{hostile}},
	}
	terminal := Terminal{Width: 200}
	outputs := map[string]func(io.Writer) error{
		"patch": func(w io.Writer) error { return Patch(w, []byte("--- a\n@@\n+"+hostile+"\xff\n"), terminal) },
	}
	for _, format := range Formats() {
		outputs[format.Name] = func(w io.Writer) error { return format.Write(w, r, Style{Terminal: terminal, ListUnchecked: true}) }
	}
	for name, write := range outputs {
		var b strings.Builder
		if err := write(&b); err != nil {
			t.Fatal(err)
		}
		got := b.String()
		if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
			t.Errorf("%s lets a control character through: %q", name, got)
		}
		if !strings.Contains(got, "é") {
			t.Errorf("%s loses a harmless letter: %q", name, got)
		}
		if err := write(fullDisk{}); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s hides a failed write: %v", name, err)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestJSONRoundTrips(t *testing.T) {
	r := mixed()
	r.Findings[0].File = hostile
	r.Findings[0].Source, r.Findings[0].Covered = "", ""
	var b bytes.Buffer
	if err := JSON(&b, r, Style{}); err != nil {
		t.Fatal(err)
	}
	var got Report
	if err := json.Unmarshal(b.Bytes(), &got); err != nil {
		t.Fatal(err)
	}
	if r.Next, r.Notes = (Step{}), (Notes{}); !reflect.DeepEqual(&got, r) {
		t.Errorf("got %+v\nwant %+v", got, r)
	}
}

func TestJSONArraysAreNeverNull(t *testing.T) {
	var b strings.Builder
	if err := JSON(&b, &Report{Fix: &Fix{}}, Style{}); err != nil {
		t.Fatal(err)
	}
	const want = `{"version":1,"findings":[],"fixed":[],"failed":[],"skipped":[],"manifests":[],"host":null,"files":0}`
	if got := strings.Join(strings.Fields(b.String()), ""); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestShellReadsBackTheSameWords(t *testing.T) {
	words := []string{"-\x01%s", "ends\n\n", "##[error]", "::a", "plain/a.py", "", "two words", "it's", "a$HOME", "a`true`b", "*", "~", "#", `a\b`, "é", hostile, "\xff1"}
	for _, shell := range []string{"bash", "dash"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip("needs " + shell)
			}
			out, err := exec.Command(shell, "-c", `printf '%s\0' `+shellJoin(words)).Output()
			if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out) != want {
				t.Errorf("got %q, %v, want %q", out, err, want)
			}
		})
	}
}

func TestProgressShowsOnlyOnLongRuns(t *testing.T) {
	var b strings.Builder
	p := NewProgress(&b)
	clock := p.due.Add(-time.Millisecond)
	p.now = func() time.Time { return clock }
	p.Update(1)
	p.Clear()
	if b.Len() > 0 {
		t.Fatalf("a short run drew %q", b.String())
	}
	clock = clock.Add(time.Millisecond)
	p.Update(9)
	p.Update(10) // too soon after the last
	clock = clock.Add(progressInterval)
	p.Update(11)
	p.Clear()
	if want := "\rChecked 9 files\rChecked 11 files\r" + strings.Repeat(" ", 16) + "\r"; b.String() != want {
		t.Errorf("got %q, want %q", b.String(), want)
	}
}

func BenchmarkHundredThousandFindings(b *testing.B) {
	r := &Report{Findings: slices.Repeat([]finding.Finding{moved()}, 100_000)}
	for _, format := range Formats() {
		b.Run(format.Name, func(b *testing.B) {
			for b.Loop() {
				if err := format.Write(io.Discard, r, Style{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
