package report

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

type sarifResult struct {
	Message   struct{ Text string }
	Locations []struct {
		PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
	}
	PartialFingerprints map[string]string
	Fixes               []struct {
		ArtifactChanges []struct {
			Replacements []struct {
				DeletedRegion   struct{ StartLine, StartColumn, EndLine, EndColumn int }
				InsertedContent struct{ Text string }
			}
		}
	}
}

func sarifOf(t *testing.T, r *Report) []sarifResult {
	t.Helper()
	var out strings.Builder
	if err := SARIF(&out, r, Style{}); err != nil {
		t.Fatal(err)
	}
	var log struct {
		Runs []struct{ Results []sarifResult }
	}
	if err := json.Unmarshal([]byte(out.String()), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0].Results
}

func TestSARIFFixGivesTheNewText(t *testing.T) {
	const before, after = "é = 1\r\nfrom a import b, c\r\nx\r\nlast é", "é = 1\r\nfrom a import c\r\nfrom d import b\r\nx\r\nend"
	results := sarifOf(t, &Report{
		Findings: []finding.Finding{{File: "a.py", Fixable: true}, {File: "a.py"}},
		Rewrites: map[string]Rewrite{"a.py": {[]byte(before), []byte(after)}},
	})
	if len(results[1].Fixes) != 0 {
		t.Error("a declined finding has a fix")
	}
	lines := strings.SplitAfter(before, "\n")
	offset := func(line, column int) int {
		return len(strings.Join(lines[:line-1], "")) + len(string([]rune(lines[line-1])[:column-1]))
	}
	got, done := "", 0
	for _, r := range results[0].Fixes[0].ArtifactChanges[0].Replacements {
		got += before[done:offset(r.DeletedRegion.StartLine, r.DeletedRegion.StartColumn)] + r.InsertedContent.Text
		done = offset(r.DeletedRegion.EndLine, r.DeletedRegion.EndColumn)
	}
	if got += before[done:]; got != after {
		t.Errorf("got %q, want %q", got, after)
	}
}

func TestSARIFFingerprintsHoldWhenLinesMove(t *testing.T) {
	at := func(line int, source string) finding.Finding {
		return finding.Finding{File: "a.py", Line: line, Rule: finding.Moved, Old: "m.f", Source: source}
	}
	mark := func(r sarifResult) string { return r.PartialFingerprints["hermesCompat/v1"] }
	first := sarifOf(t, &Report{Findings: []finding.Finding{at(1, "m.f()"), at(2, "m.f()")}})
	later := sarifOf(t, &Report{Findings: []finding.Finding{at(1, "x = m.f"), at(8, "    m.f()"), at(9, "m.f()")}})
	if mark(first[0]) == mark(first[1]) || mark(first[0]) != mark(later[1]) || mark(first[1]) != mark(later[2]) {
		t.Errorf("before %v, after %v", first, later)
	}
}

func TestUsersTextStaysTextInCI(t *testing.T) {
	const name = "a:b, c%0A#?.py"
	r := &Report{Findings: []finding.Finding{{
		File: name, Rule: finding.Moved, Severity: finding.Error, Message: "[x](y) {0}\n::error::z ##[error]w",
	}}}
	result := sarifOf(t, r)[0]
	if uri, err := url.Parse(result.Locations[0].PhysicalLocation.ArtifactLocation.URI); err != nil || uri.Path != name {
		t.Errorf("the file reads back as %v, %v", uri, err)
	}
	if !strings.HasPrefix(result.Message.Text, `\[x\](y) {{0}}`) {
		t.Errorf("the message is %q", result.Message.Text)
	}

	var out strings.Builder
	if err := GitHub(&out, r, Style{Quiet: true}); err != nil {
		t.Fatal(err)
	}
	got := out.String()
	if !strings.HasPrefix(got, "::error file=a%3Ab%2C c%250A#?.py,line=1,col=1,") || strings.Count(got, "\n") != 1 || strings.Contains(got, "##[") {
		t.Errorf("got %q", got)
	}
}
