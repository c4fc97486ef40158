package gen

import (
	"hash/fnv"
	"slices"
	"strings"
	"unicode"

	"github.com/hermes-compat/hermes-compat/internal/base/multiset"
	"github.com/hermes-compat/hermes-compat/internal/golang/surface"
)

// Degrees of similarity.
const (
	related   = 0.5 // enough if the names agree
	alike     = 0.8 // enough to be certain, if the names agree
	nearlyOne = 0.9 // enough for a doubtful match of a long body under another name
)

// Lengths of a body, in words. Unrelated declarations often share a short one, and hardly ever a long one.
const (
	shortBody = 5
	longBody  = 16
)

// fingerprint holds the hashes of a body's words and pairs of words, sorted.
type fingerprint struct {
	hashes []uint64
	// words is the length of the body; a string counts by the words in it.
	words int
}

func (c *comparison) print(d *surface.GoDecl) fingerprint {
	p, ok := c.prints[d]
	if ok {
		return p
	}
	tree := c.after
	if c.before.Decl(d.Symbol) == d {
		tree = c.before
	}
	def := definition(tree, d)
	var previous uint64
	for i, word := range slices.Concat(def.Body, def.Methods) {
		h := fnv.New64a()
		h.Write([]byte(word))
		p.hashes = append(p.hashes, h.Sum64())
		if i > 0 {
			p.hashes = append(p.hashes, previous*31+h.Sum64())
		}
		previous = h.Sum64()
		p.words += 1 + strings.Count(word, " ")
	}
	slices.Sort(p.hashes)
	c.prints[d] = p
	return p
}

// similarity returns the share of two bodies that is common to both, from 0 to 1. Below related it may be given as 0.
func (c *comparison) similarity(d, now *surface.GoDecl) float64 {
	if d.Kind != now.Kind {
		return 0
	}
	a, b := c.print(d).hashes, c.print(now).hashes
	total := len(a) + len(b)
	if total == 0 || float64(2*min(len(a), len(b))) < related*float64(total) {
		return 0
	}
	return float64(2*multiset.Common(a, b)) / float64(total)
}

// namesAgree reports whether two names, each with that of its package, say the
// same, as types.ImageListOptions and image.ListOptions do.
func namesAgree(name, pkg, otherName, otherPkg string) bool {
	return name == otherName || dropsPackage(name, otherPkg, otherName) || dropsPackage(otherName, pkg, name)
}

// dropsPackage reports whether short is long without pkg, or its plural, at the start or end.
func dropsPackage(long, pkg, short string) bool {
	rest, ok := strings.CutSuffix(long, short)
	if !ok {
		if rest, ok = strings.CutPrefix(long, short); !ok || !unicode.IsUpper([]rune(rest)[0]) {
			return false
		}
	}
	return strings.EqualFold(strings.TrimSuffix(rest, "s"), strings.TrimSuffix(pkg, "s"))
}
