package verify

import (
	"bytes"
	"strings"
	"unicode"
)

// fingerprint is what an error keeps through a rewrite.
type fingerprint struct {
	path, message string
	fromEnd       int
}

// compare sorts the errors of the new content into old and fresh. Each earlier
// error excuses one later one: with the same words in the same file, or with
// the same words but for qualified names on the same line.
func (v *verifier) compare(before, after []Error) {
	before, after = v.excuse(before, after, func(e Error, _ overlay) fingerprint {
		return fingerprint{path: e.Path, message: e.Message}
	})
	_, after = v.excuse(before, after, func(e Error, files overlay) fingerprint {
		// Only the imports change their number of lines, so count from the end.
		return fingerprint{e.Path, withoutQualified(e.Message), bytes.Count(files[e.Path], []byte("\n")) - e.Line}
	})
	for _, e := range after {
		v.fresh[e] = true
	}
}

// excuse pairs errors that have the same fingerprint, and returns the rest.
func (v *verifier) excuse(before, after []Error, of func(Error, overlay) fingerprint) (restBefore, restAfter []Error) {
	waiting := map[fingerprint][]Error{}
	for _, e := range before {
		key := of(e, v.before)
		waiting[key] = append(waiting[key], e)
	}
	for _, e := range after {
		if key := of(e, v.after); len(waiting[key]) > 0 {
			waiting[key], v.old[e] = waiting[key][1:], true
		} else {
			restAfter = append(restAfter, e)
		}
	}
	for _, unpaired := range waiting {
		restBefore = append(restBefore, unpaired...)
	}
	return restBefore, restAfter
}

// withoutQualified drops the words with a dot from a message, since it may
// quote code that was rewritten. A message that a name or package is missing
// stays whole: one missing name never excuses another.
func withoutQualified(message string) string {
	for _, missing := range []string{"undefined", "import", "package", "not exported"} {
		if strings.Contains(message, missing) {
			return message
		}
	}
	var kept []string
	for word := range strings.FieldsFuncSeq(message, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("()[]{},", r) }) {
		if !strings.Contains(word, ".") {
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, " ")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
