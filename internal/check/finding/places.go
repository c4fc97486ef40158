package finding

import (
	"fmt"
	"slices"
	"strings"
)

// GroupBy returns the findings that share a key, in the order in which the keys first appear.
func GroupBy[K comparable](findings []Finding, key func(Finding) K) (groups [][]Finding) {
	index := map[K]int{}
	for _, f := range findings {
		i, ok := index[key(f)]
		if !ok {
			i, index[key(f)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	return groups
}

// Places names the first lines that the findings are at, and counts the others.
func Places(findings []Finding) string {
	const shown = 3
	places := make([]string, len(findings))
	for i, f := range findings {
		places[i] = fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	if places = slices.Compact(places); len(places) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(places[:shown], ", "), len(places)-shown)
	}
	return strings.Join(places, ", ")
}
