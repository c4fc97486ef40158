package walk

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

// maxIgnoreSize is far above any real .gitignore.
const maxIgnoreSize = 4 << 20

// An ignoreFile is one .gitignore, chained to those of the folders above it.
type ignoreFile struct {
	parent   *ignoreFile
	prefix   int // how much of an entry's rel names the folder of this file
	patterns []pattern
}

// rulesOf returns the rules that hold in dir, whose listing is list.
func rulesOf(dir entry, list []fs.DirEntry) *ignoreFile {
	parent := dir.ignore
	// Like git, do not follow a link here. Doing without a file that cannot
	// be read is safe: more is checked, never less.
	if d := lookup(list, ".gitignore"); d == nil || !d.Type().IsRegular() {
		return parent
	}
	text, err := Read(filepath.Join(dir.path, ".gitignore"), nil, maxIgnoreSize)
	if err != nil {
		return parent
	}
	f := &ignoreFile{parent: parent}
	if dir.rel != "" {
		f.prefix = len(dir.rel) + 1
	}
	for line := range strings.SplitSeq(string(textfile.ToUTF8(text)), "\n") {
		if strings.HasPrefix(line, "#") {
			continue
		}
		// For git a malformed pattern matches nothing.
		if p, ok := parsePattern(strings.TrimSuffix(line, "\r")); ok {
			f.patterns = append(f.patterns, p)
		}
	}
	return f
}

// ignores applies git's precedence: the innermost file that has a say decides,
// and in it the last line. f may be nil.
func (f *ignoreFile) ignores(e entry, isDir bool) bool {
	base := e.base()
	last := lastByte(base)
	for ; f != nil; f = f.parent {
		rel := e.rel[f.prefix:]
		for i := len(f.patterns) - 1; i >= 0; i-- {
			if p := &f.patterns[i]; (p.last == 0 || p.last == last) && p.matches(rel, base, isDir) {
				return !p.negated
			}
		}
	}
	return false
}

func parseExcludes(lines []string) ([]pattern, error) {
	patterns := make([]pattern, len(lines))
	for i, line := range lines {
		text := line
		if strings.HasPrefix(line, "./") {
			text = line[1:] // as a shell completes it
		}
		var ok bool
		if patterns[i], ok = parsePattern(text); !ok {
			return nil, fmt.Errorf("bad exclude pattern %q: it is empty, leaves a [ open or ends in a backslash; write it like a line of .gitignore", line)
		}
	}
	return patterns, nil
}

func excluded(patterns []pattern, e entry, isDir bool) bool {
	for i := len(patterns) - 1; i >= 0; i-- {
		p, base := &patterns[i], e.base()
		if p.matches(e.rel, base, isDir) || p.matches(e.name, base, isDir) {
			return !p.negated
		}
	}
	return false
}

// Matcher returns a test of absolute paths against gitignore-style patterns
// that are written relative to dir. What lies in a matched folder matches too.
func Matcher(dir string, lines []string) (func(path string, isDir bool) bool, error) {
	patterns, err := parseExcludes(lines)
	return func(path string, isDir bool) bool {
		if path == dir || !Within(dir, path) {
			return false
		}
		rel := strings.TrimPrefix(filepath.ToSlash(path[len(dir):]), "/")
		for end := 0; end <= len(rel); end++ {
			if whole := end == len(rel); (whole || rel[end] == '/') && excluded(patterns, entry{rel: rel[:end], name: rel[:end]}, isDir || !whole) {
				return true
			}
		}
		return false
	}, err
}
