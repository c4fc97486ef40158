package discover

import (
	"slices"
	"strconv"
	"strings"
)

// Satisfies reports whether a version of Hermes meets a requires_hermes. As at
// load time, a clause or version that does not parse passes.
func Satisfies(requirement, version string) bool {
	running, ok := parseVersion(version)
	if !ok {
		return true
	}
	return !slices.ContainsFunc(clauses(requirement), func(clause string) bool {
		operator, wanted, ok := parseClause(clause)
		return ok && !holds(operator, slices.Compare(running, wanted))
	})
}

func holds(operator string, order int) bool {
	switch operator {
	case "<=":
		return order <= 0
	case "==":
		return order == 0
	case "!=":
		return order != 0
	case ">":
		return order > 0
	case "<":
		return order < 0
	}
	return order >= 0
}

func clauses(requirement string) []string {
	var all []string
	for clause := range strings.SplitSeq(requirement, ",") {
		if clause = strings.TrimSpace(clause); clause != "" {
			all = append(all, clause)
		}
	}
	return all
}

func parseClause(clause string) (operator string, version []int, ok bool) {
	for _, operator := range []string{">=", "<=", "==", "!=", ">", "<"} {
		if rest, found := strings.CutPrefix(clause, operator); found {
			version, ok = parseVersion(rest)
			return operator, version, ok
		}
	}
	version, ok = parseVersion(clause)
	return ">=", version, ok
}

// parseVersion returns three numbers, each the leading digits of its part.
func parseVersion(text string) ([]int, bool) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "v")
	if i := strings.IndexAny(text, "-+"); i >= 0 {
		text = text[:i]
	}
	version := make([]int, 3)
	for i, part := range strings.SplitN(text, ".", len(version)) {
		n, err := strconv.Atoi(strings.TrimSuffix(part, strings.TrimLeft(part, "0123456789")))
		if err != nil {
			return nil, false
		}
		version[i] = n
	}
	return version, true
}
