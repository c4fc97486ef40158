package scan

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// TestFixProperties fixes generated programs. For a longer run, or other programs:
//
//	go test ./internal/hermes/scan -run Properties -rapid.checks 50000 -rapid.seed 2
func TestFixProperties(t *testing.T) {
	setUnlessGiven(t, map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"})
	t.Parallel()
	for _, m := range modes() {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			host := startHost(t)
			programs, mended := 0, 0
			rapid.Check(t, func(t *rapid.T) {
				programs++
				if checkProgram(t, host, m) {
					mended++
				}
			})
			// A planner that declined everything would keep every other promise.
			t.Logf("%d of %d programs were broken and then fixed in full", mended, programs)
			if mended < programs/3 {
				t.Error("want at least a third")
			}
		})
	}
}

func setUnlessGiven(t *testing.T, values map[string]string) {
	flag.Visit(func(f *flag.Flag) { delete(values, f.Name) })
	for name, value := range values {
		must(t, flag.Set(name, value))
	}
}

// checkProgram draws a program and tests its fix. It reports whether that mended every error, of at least one.
func checkProgram(t *rapid.T, host *testHost, m mode) bool {
	const file = "__init__.py"
	g := generate(t)
	newline := pick(g, "\n", "\r\n", "\r")
	before := pick(g, "", "\ufeff") + strings.Join(g.lines, newline) + pick(g, newline, "")
	dir := host.install(t, plugin{file: before})
	t.Logf("program:\n%s", strings.Join(g.lines, "\n"))

	promised := host.promises(t, dir, m)
	result := host.check(t, dir, m)
	declined := false
	for _, f := range result.findings {
		t.Logf("line %d: %s", f.Line, wording(f))
		g.editable[f.Line] = true
		if m.fix == engine.KeepOld && strings.HasSuffix(g.lines[f.Line-2], ": \\") {
			g.editable[f.Line-1] = true // the suite becomes a block, to hold a try
		}
		declined = declined || !f.Fixable
		if f.Rule != finding.Moved && (f.Rule != finding.Fallback || m.fix != engine.DropOld) {
			t.Fatalf("line %d: the program has nothing but moved names", f.Line)
		}
	}
	if declined {
		delete(promised, newTree)
	}
	for _, line := range g.fallbacks {
		g.editable[line] = g.editable[line] || m.fix == engine.DropOld
	}
	after, rewritten := result.rewritten[file]
	if rewritten {
		t.Logf("fixed:\n%s", strings.ReplaceAll(after, newline, "\n"))
		checkKept(t, g, before, after, newline)
		host.apply(t, dir, m, result.rewritten)
	}
	host.verify(t, dir, promised)
	if m.fix == engine.KeepOld {
		if dropped, ok := host.dropAgain(t, dir, promised)[file]; ok {
			checkComments(t, g, before, dropped)
		}
	}
	return rewritten && !declined
}

// checkKept tests that a fix kept the line ends, the comments, and in order each line that it had no business with.
func checkKept(t *rapid.T, g *generator, before, after, newline string) {
	rest := strings.Split(after, newline)
	if strings.ContainsAny(strings.Join(rest, ""), "\r\n") {
		t.Fatalf("the fix brought in another kind of line end")
	}
	for i, line := range strings.Split(before, newline) {
		if g.editable[i+1] {
			continue
		}
		// --keep-old excuses an import that it leaves unused.
		at := slices.IndexFunc(rest, func(now string) bool { return now == line || i == 0 && now == line+"  # noqa: F401" })
		if at < 0 {
			t.Fatalf("line %d is lost: %q", i+1, line)
		}
		rest = rest[at+1:]
	}
	if len(rest) > 0 {
		t.Fatalf("the fix added %q after the last line", rest)
	}
	checkComments(t, g, before, after)
}

func checkComments(t *rapid.T, g *generator, before, after string) {
	for _, comment := range g.comments {
		if strings.Count(after, comment) < strings.Count(before, comment) {
			t.Fatalf("a comment is lost: %s", comment)
		}
	}
}
