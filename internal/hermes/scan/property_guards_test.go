package scan

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

var (
	guardedPrograms = flag.Int("programs", 300, "how many programs TestGuardedPrograms tries")
	firstProgram    = flag.Int("first", 0, "the seed of the first of them")
)

// TestGuardedPrograms judges check and fix by running programs whose guards are right or wrong by chance. For a longer run:
//
//	go test ./internal/hermes/scan -run GuardedPrograms -programs 20000 -v
func TestGuardedPrograms(t *testing.T) {
	t.Parallel()
	host := startHost(t)
	var broken, missed, sound, alarms, rewritten, mended, left int
	for seed := *firstProgram; seed < *firstProgram+*guardedPrograms; seed++ {
		files, m := guardedProgram(seed), modes()[seed%2]
		dir := host.install(t, files)
		old, before := host.run(t, dir, oldTree), host.run(t, dir, newTree)
		result := host.check(lenient{t}, dir, m)
		reported, breaks := finding.Count(result.findings, finding.Error) > 0, old.Raised == "" && loses(old, before, old)
		switch {
		case breaks:
			if broken++; !reported {
				missed++
				t.Logf("missed, seed %d: old %q, new %q\n%s", seed, old, before, listing(files))
			}
		case old.Raised == "":
			if sound++; reported {
				alarms++
			}
		}
		if m.fix == engine.Plain {
			checkAdvice(t, host, dir, result.findings, files)
		}
		if len(result.rewritten) > 0 {
			rewritten++
			result.rewritten.write(t, dir)
			after := host.run(t, dir, newTree)
			if loses(before, after, old) || m.fix == engine.KeepOld && loses(old, host.run(t, dir, oldTree), old) {
				t.Errorf("worse after %s, seed %d: old %q, new %q, then %q and on the old %q\n%s%s",
					m.name, seed, old, before, after, host.run(t, dir, oldTree), listing(files), listing(result.rewritten))
			}
			switch {
			case !breaks:
			case !loses(old, after, old):
				mended++
			case finding.Count(host.check(lenient{t}, dir, m).findings, finding.Error) == 0:
				left++
				t.Logf("clean but broken after %s, seed %d: old %q, then %q\n%s%s", m.name, seed, old, after, listing(files), listing(result.rewritten))
			}
		}
		must(t, os.RemoveAll(dir))
	}
	t.Logf("%d programs break: %d are missed, %d mended, %d called clean after a fix that did not mend them; %d work: %d of them are reported; %d are rewritten",
		broken, missed, mended, left, sound, alarms, rewritten)
	if 200*(missed+left) > max(broken, 200) || mended < broken/4 {
		t.Error("want under 0.5% of the breaks missed, and a quarter of them mended")
	}
}

// checkAdvice tests that --keep-old rewrites what a plain fix does, if the report says so.
func checkAdvice(t *testing.T, host *testHost, dir string, plain []finding.Finding, files plugin) {
	t.Helper()
	offered := slices.DeleteFunc(slices.Clone(plain), func(f finding.Finding) bool { return !f.DropsOld })
	if len(offered) == 0 || slices.ContainsFunc(offered, func(f finding.Finding) bool { return f.NoFallback }) {
		return
	}
	for _, kept := range host.check(lenient{t}, dir, modeOf("keep-old")).findings {
		if !kept.Fixable && slices.ContainsFunc(offered, func(f finding.Finding) bool {
			return f.File == kept.File && f.Offset == kept.Offset && f.Old == kept.Old
		}) {
			t.Errorf("--keep-old is advised, and declines %s:%d: %s\n%s", kept.File, kept.Line, wording(kept), listing(files))
			return
		}
	}
}

// lenient only logs a plan that the engine had to refuse: that leaves the code as it was.
type lenient struct{ *testing.T }

func (l lenient) Fatalf(format string, args ...any) { l.Logf(format, args...) }

// loses reports whether a run newly raises, or lacks a line that an earlier run printed and was meant to.
// What a handler does beside the work of its try is never meant.
func loses(before, after, meant behaviour) bool {
	same := strings.NewReplacer("users", "legacy", "slug", "haunt").Replace // what stands in for a removed name
	return before.Raised == "" && after.Raised != "" || slices.ContainsFunc(strings.SplitAfter(same(before.Printed), "\n"), func(line string) bool {
		return !strings.Contains(line, "handler") && strings.Contains(same(meant.Printed), line) && !strings.Contains(same(after.Printed), line)
	})
}

func listing(files plugin) (text string) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text += "-- " + name + " --\n" + files[name]
	}
	return text
}

// A home is where one version has a name.
type home struct{ module, name string }

// homes returns names of the test host with their old and new homes. The last few are gone, or need a person.
func homes() [][2]home {
	return [][2]home{
		{{"acme.db", "connect"}, {"acme.storage", "connect"}},
		{{"acme.db", "closing"}, {"acme.storage", "closing"}},
		{{"acme.db", "fetch"}, {"acme.net.client", "get"}},
		{{"acme.db", "nap"}, {"acme_time", "nap"}},
		{{"acme.util", "dial"}, {"acme.storage", "dial"}},
		{{"acme.watch", "arm"}, {"acme.guard.watch", "arm"}},
		{{"acme.db", "tasks"}, {"acme.db", "tasks"}},
		{{"acme.db", "LIMIT"}, {"acme.storage", "LIMIT"}},
		{{"acme.db", "legacy"}, {"acme.db", "users"}},
		{{"acme.dead", "haunt"}, {"acme.util", "slug"}},
	}
}

// guardWriter writes the statements of a program.
// That prints each object that it uses, with a label that the branches of one statement share.
type guardWriter struct {
	*rand.Rand
	count int
	label string
	// few are the names that the program is about, so that its statements meet.
	few [][2]home
	// flags are the tests that are true on the old version, and values the variables that may hold a function.
	flags, values []string
	files         plugin
}

func guardedProgram(seed int) plugin {
	w := &guardWriter{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), files: plugin{}}
	for range 3 {
		w.few = append(w.few, among(w, homes()...))
	}
	w.file("__init__.py", w.block(0))
	return w.files
}

func among[T any](w *guardWriter, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *guardWriter) file(name, body string) {
	for _, module := range []string{"contextlib", "importlib.util", "unittest.mock"} {
		if root, _, _ := strings.Cut(module, "."); strings.Contains(body, root+".") {
			body = "import " + module + "\n" + body
		}
	}
	w.files[name] = body
}

func (w *guardWriter) fresh(prefix string) string {
	w.count++
	return fmt.Sprint(prefix, w.count)
}

func indented(block string) string {
	return "    " + strings.ReplaceAll(strings.TrimSuffix(block, "\n"), "\n", "\n    ") + "\n"
}

// module returns statements that bind a module to a variable.
func (w *guardWriter) module(path, to string) string {
	parent, last, ok := strings.Cut(path, ".")
	switch n := w.IntN(5); {
	case n < 2 && ok && !strings.Contains(last, "."):
		return fmt.Sprintf("from %s import %s as %s\n", parent, last, to)
	case n == 4:
		return fmt.Sprintf("%s = importlib.import_module(%q)\n", to, path)
	}
	return fmt.Sprintf("import %s as %s\n", path, to)
}

// get returns statements that bind a name to a variable.
func (w *guardWriter) get(h home, to string) string {
	if w.IntN(3) > 0 {
		return fmt.Sprintf("from %s import %s as %s\n", h.module, h.name, to)
	}
	m := w.fresh("m")
	return w.module(h.module, m) + to + " = " + among(w, m+"."+h.name, fmt.Sprintf("getattr(%s, %q)", m, h.name)) + "\n"
}

func (w *guardWriter) caught() string {
	return among(w, "ImportError", "ImportError", "(ImportError, AttributeError)", "Exception", "AttributeError", "ModuleNotFoundError")
}

func (w *guardWriter) show(value string) string {
	return fmt.Sprintf("print(%q, %s())\n", w.label, value)
}

// block returns a few statements. What they bind is forgotten after a nested block.
func (w *guardWriter) block(depth int) (text string) {
	if depth > 0 {
		defer func(flags, values []string) { w.flags, w.values = flags, values }(w.flags, w.values)
	}
	for range 1 + w.IntN(max(4-2*depth, 1)) {
		if depth == 0 {
			w.label = w.fresh("#")
		}
		text += w.statement(depth)
	}
	return text
}

func (w *guardWriter) statement(depth int) string {
	switch n := w.IntN(12); {
	case n < 5 || depth > 1:
		v := w.fresh("v")
		text := w.acquire(v)
		w.values = append(slices.Clip(w.values), v)
		return text + strings.Repeat("pass\n", w.IntN(2)*w.IntN(6)) + w.use(v)
	case n < 6 && len(w.values) > 0:
		return w.use(among(w, w.values...))
	case n < 9:
		return w.branch(depth)
	case n < 10:
		return w.patch()
	}
	return w.wrap(depth)
}

func (w *guardWriter) use(v string) string {
	return among(w, "", "", "if "+v+":\n    ", "if "+v+" is not None:\n    ") + w.show(v)
}

// acquire returns one of the ways, right or wrong, in which people get a name on two versions.
func (w *guardWriter) acquire(v string) string {
	h := among(w, w.few...)
	instead := among(w, w.get(h[1], v), w.get(h[1], v), w.get(h[1], v), w.get(h[1], w.fresh("v")), v+" = None\n", v+" = lambda: 0\n", "raise\n")
	m := w.fresh("m")
	switch w.IntN(9) {
	case 0, 1:
		return w.get(h[0], v)
	case 2, 3:
		return "try:\n" + indented(w.get(h[0], v)) + "except " + w.caught() + ":\n" + indented(instead)
	case 4:
		return "try:\n" + indented(w.get(h[1], v)) + "except " + w.caught() + ":\n" + indented(w.get(h[0], v))
	case 5:
		return v + " = None\nwith contextlib.suppress(ImportError):\n" + indented(w.get(h[0], v)) + among(w, "", "if "+v+" is None:\n"+indented(w.get(h[1], v)))
	case 6:
		return w.module(h[0].module, m) + fmt.Sprintf("%s = getattr(%s, %q, None)\n", v, m, h[0].name) + among(w, "", "if not "+v+":\n"+indented(w.get(h[1], v)))
	case 7:
		if h[0].module == "acme.dead" { // its successor is there on both versions
			return w.get(h[0], v)
		}
		name := h[0].name
		if other := among(w, w.few...)[0]; other.module == h[0].module {
			name = other.name
		}
		return "try:\n" + indented(w.module(h[1].module, m)) + "except ImportError:\n" + indented(w.module(h[0].module, m)) + v + " = " + m + "." + name + "\n"
	}
	f := w.fresh("pick")
	w.file(f+".py", fmt.Sprintf("def %s(m):\n    return %s\n", f, among(w, "m."+h[0].name, fmt.Sprintf("getattr(m, %q, None)", h[0].name))))
	return w.module(h[0].module, m) + fmt.Sprintf("from .%s import %s\n%s = %s(%s)\n", f, f, v, f, m)
}

// flag returns a test that is true on the old version, and the statements that must come before it.
func (w *guardWriter) flag() (before, test string) {
	if len(w.flags) > 0 && w.IntN(2) == 0 {
		return "", among(w, w.flags...)
	}
	h, m, name := among(w, w.few...), w.fresh("m"), w.fresh("OLD")
	if w.IntN(3) == 0 {
		before, test = "try:\n"+indented(w.get(h[0], w.fresh("v"))+name+" = True\n")+"except "+w.caught()+":\n    "+name+" = False\n", name
	} else {
		before, test = w.module(h[0].module, m), fmt.Sprintf("hasattr(%s, %q)", m, h[0].name)
	}
	switch f := w.fresh("compat"); w.IntN(5) {
	case 0:
		w.file(f+".py", before+name+" = "+test+"\n")
		before, test = "from ."+f+" import "+name+"\n", name
	case 1:
		before, test = "def "+f+"():\n"+indented(before+"return "+test+"\n"), f+"()"
	case 2:
		before, test = before+name+" = "+test+"\n", name
	}
	w.flags = append(slices.Clip(w.flags), test)
	return before, test
}

func (w *guardWriter) branch(depth int) string {
	before, test := w.flag()
	if w.IntN(5) == 0 {
		more, other := w.flag()
		before, test = before+more, test+among(w, " and ", " or ")+other
	}
	h, v, form := among(w, w.few...), w.fresh("v"), w.IntN(5)
	if (form == 2 || form == 3) && w.IntN(4) == 0 {
		test = `importlib.util.find_spec("acme.storage") is None`
	}
	switch form {
	case 0:
		return before + "if " + test + ":\n" + indented(w.block(depth+1))
	case 1:
		return before + "if " + test + ":\n" + indented(w.block(depth+1)) + "else:\n" + indented(w.block(depth+1))
	case 2:
		return before + "if not (" + test + "):\n" + indented(w.get(h[1], v)) + "else:\n" + indented(w.get(h[0], v)) + w.show(v)
	case 3:
		f := w.fresh("f")
		return before + "def " + f + "():\n" + indented("if "+test+":\n"+indented(w.get(h[0], v)+"return "+v+"()\n")+w.get(h[1], v)+"return "+v+"()\n") + w.show(f)
	default:
		return before + "if " + test + ":\n" + indented(w.get(h[0], v)+w.show(v)+among(w, "", w.block(2))) + "else:\n" + indented(w.get(h[1], v)+w.show(v))
	}
}

// patch returns statements that replace a name and then read it.
func (w *guardWriter) patch() string {
	h, m, v := among(w, w.few...)[0], w.fresh("m"), w.fresh("v")
	read := w.get(h, v) + w.show(v)
	if w.IntN(2) == 0 {
		return fmt.Sprintf("with unittest.mock.patch(\"%s.%s\", lambda: 'mock'%s):\n", h.module, h.name, among(w, "", ", create=True")) + indented(read)
	}
	return w.module(h.module, m) + among(w, m+"."+h.name+" = lambda: 'patch'\n", fmt.Sprintf("setattr(%s, %q, lambda: 'patch')\n", m, h.name)) + read
}

// wrap puts a block into a function, a method, a guard or another file.
func (w *guardWriter) wrap(depth int) string {
	switch f := w.fresh("f"); w.IntN(6 - min(depth, 1)) {
	case 5: // as a host calls a hook, which it does outside of the plugin's own guards
		return "def " + f + "():\n" + indented(w.block(depth+1)) + "eval('" + f + "()', dict(globals(), **locals()))\n"
	case 0:
		return "def " + f + "():\n" + indented(w.block(depth+1)) + f + "()\n"
	case 1:
		return "def " + f + "():\n" + indented(w.block(depth+1)) + "try:\n    " + f + "()\nexcept " + w.caught() + ":\n    pass\n"
	case 2:
		body := w.block(depth + 1)
		defer func(label string) { w.label = label }(w.label)
		w.label += " handler"
		return "try:\n" + indented(body) + "except " + w.caught() + ":\n" + indented(among(w, "pass\n", w.block(depth+1)))
	case 3:
		return "class C:\n    def __init__(self):\n" + indented(indented(w.acquire("v")+"self.v = v\n")) + "    def go(self):\n" + indented(indented(w.use("self.v"))) + "C().go()\n"
	default:
		flags, values := w.flags, w.values
		w.flags, w.values = nil, nil
		w.file(f+".py", w.block(depth+1))
		w.flags, w.values = flags, values
		return "from . import " + f + "\n"
	}
}
