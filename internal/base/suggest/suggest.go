// Package suggest finds the word that a user probably meant to type.
package suggest

import (
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxSlips bounds the distance for long words, where a third of the letters
// would be a different word and not a slip.
const maxSlips = 3

// Nearest returns the candidate closest to word, if one is close enough to be
// a slip of the keyboard: one edit for every three letters, and at most three.
// Letter case is free, and one swap of neighbours is one edit. Of equally close
// candidates the first wins.
func Nearest(word string, candidates []string) (string, bool) {
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	limit := min(max(length/3, 1), maxSlips, length-1)
	best, found := "", false
	for _, candidate := range candidates {
		if gap := utf8.RuneCountInString(candidate) - length; gap > limit || -gap > limit {
			continue
		}
		if d := distance(word, strings.ToLower(candidate)); d <= limit {
			best, found, limit = candidate, true, d-1
		}
	}
	return best, found
}

// IsSlip reports whether word is at most one edit from a candidate, and so hardly a word of its own.
func IsSlip(word string, candidates []string) bool {
	near, ok := Nearest(word, candidates)
	return ok && distance(strings.ToLower(word), strings.ToLower(near)) <= 1
}

func distance(a, b string) int {
	if swapped(a, b) {
		return 1
	}
	return levenshtein.ComputeDistance(a, b)
}

// swapped reports whether b is a with two neighbouring bytes exchanged.
func swapped(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
