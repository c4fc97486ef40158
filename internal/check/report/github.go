package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// GitHub prints each finding as a workflow command, which GitHub Actions shows as an annotation.
func GitHub(w io.Writer, r *Report, style Style) error {
	// A runner also obeys "##[command]" anywhere in a line, so that is broken up too.
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", "##[", "## [")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", "##[", "## [", ":", "%3A", ",", "%2C")
	levels := map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Note: "notice"}

	out := bufio.NewWriterSize(w, bufferSize) // keeps the first error until Flush
	var file string
	for i := range r.Findings {
		f := &r.Findings[i]
		if i == 0 || f.File != r.Findings[i-1].File {
			file = property.Replace(printable(r.inRepository(f.File)))
		}
		if f.Rule == finding.Unchecked && !style.ListUnchecked {
			continue // GitHub shows only ten notices; the last line counts them
		}
		line, column := max(f.Line, 1), max(f.Column, 1)
		_, _ = fmt.Fprintf(out, "::%s file=%s,line=%d,col=%d,endColumn=%d,title=hermes-compat %s::%s\n",
			levels[f.Severity], file, line, column, column+f.Width(), f.Rule, data.Replace(printable(f.Sentence()+r.tag(f))))
	}
	if t := tallyOf(r.Findings); !style.Quiet {
		summary := []string{"hermes-compat:", countsSentence(r, t), strings.Join(verdictSentences(r), " "),
			setAsideSentence(r), cmp.Or(r.Notes.Evidence, evidenceSentence(r)), uncheckedSentence(r, t, style.ListUnchecked)}
		_, _ = fmt.Fprintln(out, data.Replace(printable(strings.Join(strings.Fields(strings.Join(summary, " ")), " "))))
	}
	return out.Flush()
}
