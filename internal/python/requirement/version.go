package requirement

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A release is a version in the form that orders it.
type release struct {
	epoch int
	parts []int
	// stage holds the kind and number of a pre-release, then the post and the development number.
	stage [4]int
	local string
}

// final is the stage of a version with no suffix.
func final() [4]int { return [4]int{math.MaxInt, 0, -1, math.MaxInt} }

var releaseParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
		`(?:(-|[-_.]?(?:post|rev|r)[-_.]?)(\d*))?(?:[-_.]?(dev)[-_.]?(\d*))?(?:\+(.+))?$`)
})

func parseRelease(text string) (r release, ok bool) {
	m := releaseParts().FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		return r, false
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // no digits mean 0
		return n
	}
	r = release{epoch: number(m[1]), stage: final(), local: m[9]}
	for part := range strings.SplitSeq(m[2], ".") {
		r.parts = append(r.parts, number(part))
	}
	switch {
	case m[3] != "":
		r.stage[0], r.stage[1] = int(min(m[3][0], 'c')), number(m[4])
	case m[5] == "" && m[7] != "":
		r.stage[0] = 0
	}
	if m[5] != "" {
		r.stage[2] = number(m[6])
	}
	if m[7] != "" {
		r.stage[3] = number(m[8])
	}
	return r, true
}

// compareFirst compares the epoch and the first n parts.
func (r release) compareFirst(other release, n int) int {
	padded := func(parts []int) []int { return slices.Concat(parts, make([]int, n))[:n] }
	return cmp.Or(cmp.Compare(r.epoch, other.epoch), slices.Compare(padded(r.parts), padded(other.parts)))
}

func (c clause) admits(text string) bool {
	prefix, wild := strings.CutSuffix(c.version, ".*")
	v, ok1 := parseRelease(text)
	bound, ok2 := parseRelease(prefix)
	if c.operator == "===" || !ok1 || !ok2 {
		return strings.EqualFold(c.version, text)
	}
	base := v.compareFirst(bound, max(len(v.parts), len(bound.parts)))
	order := cmp.Or(base, slices.Compare(v.stage[:], bound.stage[:]))
	switch c.operator {
	case "==", "!=":
		same := order == 0 && (bound.local == "" || bound.local == v.local) || wild && v.compareFirst(bound, len(bound.parts)) == 0
		return same == (c.operator == "==")
	case "~=":
		return order >= 0 && v.compareFirst(bound, len(bound.parts)-1) == 0
	case "<=":
		return order <= 0
	case ">=":
		return order >= 0
	case "<": // <2 rules out 2rc1
		return order < 0 && (base != 0 || bound.stage != final())
	}
	return order > 0 && (base != 0 || bound.stage != final()) // >2 rules out 2.post1
}

// Admits reports whether a version satisfies every clause.
func (r Requirement) Admits(version string) bool {
	return !slices.ContainsFunc(r.clauses, func(c clause) bool { return !c.admits(version) })
}

// Pinned returns the one version that r asks for, or "".
func (r Requirement) Pinned() string {
	if len(r.clauses) != 1 || !strings.HasPrefix(r.clauses[0].operator, "==") || strings.HasSuffix(r.clauses[0].version, "*") {
		return ""
	}
	return r.clauses[0].version
}

// Lowest returns the version at which r starts, or "".
func (r Requirement) Lowest() string {
	for _, c := range r.clauses {
		if version := strings.TrimSuffix(c.version, ".*"); c.operator[0] != '<' && r.Admits(version) {
			return version
		}
	}
	return ""
}

// String returns the name and the clauses.
func (r Requirement) String() string {
	clauses := make([]string, len(r.clauses))
	for i, c := range r.clauses {
		clauses[i] = c.operator + c.version
	}
	return r.Name + strings.Join(clauses, ",")
}

// SameVersion reports whether two spellings name one version, as 2.0 and 2.0.0 do.
func SameVersion(a, b string) bool { return clause{"==", a}.admits(b) && clause{"==", b}.admits(a) }

// Key returns the spelling of a distribution's name by which installers compare it.
func Key(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return c == '-' || c == '_' || c == '.' }), "-")
}

// clausesFor returns clauses in the manner of r's that admit a version. With older, they still admit what r's did.
func (r Requirement) clausesFor(version string, older bool) string {
	public, _, _ := strings.Cut(version, "+")
	v, ok := parseRelease(public)
	lowest := slices.IndexFunc(r.clauses, func(c clause) bool { return c.operator[0] != '<' && c.operator != "!=" })
	floor := ">=" + public
	switch {
	case !ok || v.epoch != 0, r.Pinned() != "" && !older:
		return "==" + version
	case older && lowest < 0:
		floor = ""
	case older:
		if c := (clause{">=", strings.TrimSuffix(r.clauses[lowest].version, ".*")}); c.admits(version) {
			floor = c.operator + c.version
		}
	}
	if !r.Bounded() {
		return floor
	}
	return strings.TrimPrefix(floor+",<"+strconv.Itoa(v.parts[0]+1), ",")
}
