//go:build unix

package walk

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestIgnoreAgreesWithGit gives many folders the same files and different
// rules, and asks git about every file.
func TestIgnoreAgreesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	files := []string{
		"x.py", "ab", "a/x.py", "a/b/x.py", "a/b/a/y", "a/ab/b", "b/a", "b/b/1.py",
		"#c", "!d", "e ", "{a,b}", "]", "-", "[a]", "é.py",
	}
	// Each has the rules of a folder, and those of its sub-folder a.
	rules := [][2]string{
		{"\ufeff*.py\r\n!/x.py\r\n", "!x.py"}, {"a/\n!a/x.py"}, {"a/*\n!a/b"}, {"*\n!*/\n!*.py", "/b/"},
		{"#c\n\\!d\ne\\ \nab  "}, {"\\#c\n!d\ne "}, {"{a,b}"}, {"*{a,b}"}, {"[]]"}, {"[!]]"}, {"[-a]"}, {"[a-]"}, {"\\[a]"},
		{"[[:digit:]].py"}, {"[[:punct:]]"}, {"[^[:lower:]]*"}, {"[a"}, {"ab\\"}, {"/a[!x]x.py"}, {"a/**"}, {"a/**/"}, {"**/b/**/y"},
		{"a/**\n!a/x.py"}, {"**"}, {"/"}, {"a//x.py"}, {"***/x.py"}, {" x.py"}, {"é*"},
		{"?.py"}, {"??.py"}, {"[!a].py"}, {"[é].py"}, {"[é][é].py"}, {"\\é.p?"},
	}
	rng := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[rng.IntN(len(from))] }
	text := func() (text string) {
		for range 1 + rng.IntN(3) {
			var parts []string
			for range 1 + rng.IntN(3) {
				parts = append(parts, pick("a", "b", "*", "**", "*.py", "x.py", "?", "a*", "*b", "[ab]", "[!a]"))
			}
			text += pick("", "", "!") + pick("", "", "/") + strings.Join(parts, "/") + pick("", "", "/") + "\n"
		}
		return text
	}
	for range 150 {
		rules = append(rules, [2]string{text(), text()})
	}

	enter(t, "")
	var names []string
	for i, r := range rules {
		put(t, fmt.Sprint(i, "/.gitignore"), r[0])
		put(t, fmt.Sprint(i, "/a/.gitignore"), r[1])
		for _, file := range files {
			names = append(names, fmt.Sprint(i, "/", file))
			put(t, names[len(names)-1], "")
		}
	}
	git := func(args ...string) []byte {
		cmd := exec.Command("git", args...)
		cmd.Stdin = strings.NewReader(strings.Join(names, "\x00"))
		cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
		out, err := cmd.Output()
		must(t, err)
		return out
	}
	git("init", "-q")
	ignored := map[string]bool{}
	for name := range bytes.SplitSeq(git("check-ignore", "-z", "--stdin"), []byte{0}) {
		ignored[string(name)] = true
	}

	tree, err := Find([]string{"."}, Options{})
	must(t, err)
	taken := map[string]bool{}
	for _, f := range tree.Files {
		taken[f.Name] = true
	}
	for i, name := range names {
		if taken[name] == ignored[name] {
			t.Errorf("%q under %q: git ignores it: %v", name, rules[i/len(files)], ignored[name])
		}
	}
}
