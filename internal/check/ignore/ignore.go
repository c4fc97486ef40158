// Package ignore reads the comments that set findings aside, in any language:
//
//	hermes-compat: ignore REASON
//	hermes-compat: ignore[RULE, RULE] REASON
//
// One that follows code is about its own line; one on a line of its own is about
// the next line of code. What it covers is neither reported nor rewritten. The
// words may be in capitals, and the hyphen an underscore.
package ignore

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

const mark = "hermes-compat:"

// Reason is what a planner gives for leaving a covered reference alone.
func Reason() finding.Decline { return finding.Ignored.Because("an ignore comment covers it") }

// MayHold reports whether src can have such a comment at all.
func MayHold(src []byte) bool { return markIn(src) >= 0 }

// markIn returns the offset of a mark in text, or -1.
func markIn(text []byte) int {
	for end := 0; ; {
		i := bytes.IndexByte(text[end:], ':') // the mark's last byte, and its rarest
		if i < 0 {
			return -1
		}
		end += i + 1
		if start := end - len(mark); start >= 0 && (text[start] == 'h' || text[start] == 'H') &&
			strings.EqualFold(strings.ReplaceAll(string(text[start:end]), "_", "-"), mark) {
			return start
		}
	}
}

// Disarm returns a copy of src in which no comment is an ignore comment, and nothing has moved.
func Disarm(src []byte) []byte {
	src = bytes.Clone(src)
	for rest := src; ; {
		at := markIn(rest)
		if at < 0 {
			return src
		}
		rest = rest[at+len(mark)-1:]
		rest[0] = ';'
	}
}

// Rearm takes [Disarm] back in a line that is to be shown.
func Rearm(line string) string {
	return strings.NewReplacer("ompat;", "ompat:", "OMPAT;", "OMPAT:").Replace(line)
}

// comment is one ignore comment.
type comment struct {
	// at is a finding at the comment, with only its place filled in.
	at    finding.Finding
	rules []finding.Rule
	// fault says why it has no effect.
	fault string
	used  bool
}

// Set holds the ignore comments of one file. The zero value holds none.
type Set struct {
	all    []*comment
	byLine map[int][]*comment
}

// Add takes the comment at src[start:end], if it is an ignore comment. at returns a finding for a span of src.
func (s *Set) Add(src []byte, start, end int, at func(start, end int) finding.Finding) {
	i := markIn(src[start:end])
	if i < 0 {
		return
	}
	before, text := string(src[start:start+i]), strings.TrimSpace(string(src[start+i+len(mark):end]))
	verb := text[:min(len("ignore"), len(text))]
	text, isIgnore := text[len(verb):], strings.EqualFold(verb, "ignore")
	// The mark opens the comment, or a further one on its line; anywhere else it is prose.
	opens := strings.HasSuffix(strings.TrimSpace(before), "#") || strings.HasSuffix(strings.TrimSpace(before), "//")
	if !isIgnore || !opens || text != "" && !strings.ContainsRune(" \t[:", rune(text[0])) {
		return
	}
	c := &comment{at: at(start, end)}
	c.rules, c.fault = parse(text)
	s.all = append(s.all, c)
	if c.fault != "" {
		return
	}
	line := c.at.Line
	if code := src[bytes.LastIndexAny(src[:start], "\r\n")+1 : start]; len(bytes.Trim(code, " \t\f"+textfile.Mark)) == 0 {
		line += linesToCode(src[end:])
	}
	if s.byLine == nil {
		s.byLine = map[int][]*comment{}
	}
	s.byLine[line] = append(s.byLine[line], c)
}

// Extend makes the comments about the line first hold up to the line last: a formatter may have wrapped a statement so.
func (s *Set) Extend(first, last int) {
	for line := first + 1; line <= last && len(s.byLine[first]) > 0; line++ {
		s.byLine[line] = append(s.byLine[line], s.byLine[first]...)
	}
}

// linesToCode counts the lines from the end of a comment to the next line that is no comment.
func linesToCode(rest []byte) (n int) {
	for line := range bytes.Lines(rest) {
		if text := bytes.TrimSpace(line); n > 0 && !bytes.HasPrefix(text, []byte("#")) && !bytes.HasPrefix(text, []byte("//")) {
			break
		}
		n++
	}
	return n
}

// parse reads what follows "ignore".
func parse(text string) (rules []finding.Rule, fault string) {
	if list, ok := strings.CutPrefix(strings.TrimLeft(text, " \t"), "["); ok {
		if list, text, ok = strings.Cut(list, "]"); !ok {
			return nil, `its list of rules lacks a "]"`
		}
		for name := range strings.SplitSeq(list, ",") {
			rule := finding.Rule(strings.ToLower(strings.TrimSpace(name)))
			if !ignorable(rule) {
				return nil, fmt.Sprintf("%q is not a rule that can be ignored", rule)
			}
			rules = append(rules, rule)
		}
	}
	if reason, _, _ := strings.Cut(text, "#"); strings.Trim(reason, " \t\r:-") == "" && !hasTicket(text) {
		return nil, "it gives no reason"
	}
	return rules, ""
}

// hasTicket reports whether text is a reference such as "#123", which is a reason and not another comment.
func hasTicket(text string) bool {
	_, after, found := strings.Cut(text, "#")
	return found && after != "" && '0' <= after[0] && after[0] <= '9'
}

// ignorable leaves out "unparsed": what could not be checked is never passed over in silence.
func ignorable(rule finding.Rule) bool {
	return rule.AboutMembers() || slices.Contains([]finding.Rule{
		finding.Moved, finding.Removed, finding.Missing, finding.Patch, finding.Stub,
		finding.InString, finding.SourcePath, finding.Unchecked, finding.Fallback,
	}, rule)
}

// Empty reports whether the file has no ignore comment.
func (s *Set) Empty() bool { return len(s.all) == 0 }

// Covers reports whether a comment sets aside a finding of that rule on that line, which counts as its use.
func (s *Set) Covers(line int, rule finding.Rule) bool {
	for _, c := range s.byLine[line] {
		if ignorable(rule) && (c.rules == nil || slices.Contains(c.rules, rule)) {
			c.used = true
			return true
		}
	}
	return false
}

// Apply takes the covered findings out of a report, and adds a warning for each comment that is faulty or unused.
func (s *Set) Apply(report *finding.Report) {
	before := len(report.Findings)
	report.Findings = slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return s.Covers(f.Line, f.Rule) })
	report.Ignored = before - len(report.Findings)
	for _, c := range s.all {
		f := c.at
		f.Severity, f.Effect = finding.Warning, finding.Silent
		switch {
		case c.fault != "":
			f.Rule, f.Message = finding.BadIgnore, "this ignore comment has no effect: "+c.fault
			f.Advice = `write "hermes-compat: ignore REASON" or "hermes-compat: ignore[RULE] REASON"`
		case !c.used:
			f.Rule, f.Message, f.Advice = finding.UnusedIgnore, "this ignore comment is unused: it covers no finding", "remove it"
		default:
			continue
		}
		report.Findings = append(report.Findings, f)
	}
}
