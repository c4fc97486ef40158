package manifest

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Release names a release as its project spells it: "1.4", "1.4.0" or "v1.4.0".
type Release string

// Series returns the major and minor number, and whether the release is well formed.
func (r Release) Series() (major, minor int, ok bool) {
	var numbers []int
	for part := range strings.SplitSeq(strings.TrimPrefix(string(r), "v"), ".") {
		n, err := strconv.ParseUint(part, 10, 30)
		if err != nil {
			return 0, 0, false
		}
		numbers = append(numbers, int(n))
	}
	if len(numbers) != 2 && len(numbers) != 3 {
		return 0, 0, false
	}
	return numbers[0], numbers[1], true
}

func (r *reader) release(node *yaml.Node, key string) Release {
	release := Release(r.text(node, key))
	if release == "" || !r.checkRelease(node.Line, key, release) {
		return ""
	}
	return release
}

func (r *reader) checkRelease(line int, key string, release Release) bool {
	if _, _, ok := release.Series(); !ok && release != "" {
		r.failf(line, `%s: %s is not a release; write one as "1.4" or "v1.4.0"`, key, quote(string(release)))
		return false
	}
	return true
}
