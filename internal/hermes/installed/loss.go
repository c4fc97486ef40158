package installed

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// Loss is what an error costs the user of a plugin, in the words of a report.
type Loss string

// The losses.
const (
	Dead      Loss = "dead on load"
	NoBuild   Loss = "does not build once the old path is gone"
	Silent    Loss = "feature silently off"
	WhenUsed  Loss = "fails when used"
	OnUpgrade Loss = "breaks on upgrade"
	Unknown   Loss = "not checked"
	Nothing   Loss = "only type checkers fail"
)

// Losses returns every Loss, the gravest first.
func Losses() []Loss { return []Loss{Dead, NoBuild, Silent, WhenUsed, OnUpgrade, Unknown, Nothing} }

// Now reports whether the plugin has lost it already.
func (l Loss) Now() bool { return l == Dead || l == Silent || l == WhenUsed }

// Losses returns what the errors among some of the plugin's findings cost, the gravest first.
func (p *Plugin) Losses(findings []finding.Finding) []Loss {
	has := map[Loss]bool{}
	for _, f := range findings {
		if f.Severity == finding.Error {
			has[p.Loss(f)] = true
		}
	}
	return slices.DeleteFunc(Losses(), func(loss Loss) bool { return !has[loss] })
}

// Loss returns the cost of one of the plugin's errors. The finding's effect speaks
// of its file; this speaks of the plugin, which may not import that file at load,
// or may do so under a guard.
func (p *Plugin) Loss(f finding.Finding) Loss {
	switch {
	case p.State == discover.Invalid && p.path(f.File) == home.Resolve(p.File):
		return Dead
	case f.Rule == finding.Unparsed:
		return Unknown
	case filepath.Ext(f.File) == ".go":
		return NoBuild
	case f.Effect == finding.Types:
		return Nothing
	case f.Upcoming:
		return OnUpgrade
	case f.Effect == finding.Silent:
		return Silent
	}
	if p.loaded == nil {
		p.loaded = loadingOf(p.Plugin)
	}
	at := place{file: p.path(f.File)}
	if f.Effect == finding.Call {
		at.line = f.Line
	}
	if loss, ok := p.loaded.reached[at]; ok {
		return loss
	}
	return WhenUsed
}

// A place is a line of a file, or with line 0 the file's import.
type place struct {
	file string
	line int
}

// A loading follows what surely runs when Hermes loads a plugin: the top level of
// its module, the body of register, and the plugin's modules that these import.
type loading struct {
	// reached holds the cost of an exception at each such place: Dead or Silent.
	reached map[place]Loss
	// roots are the plugin's own packages and modules, which an absolute import can name.
	roots []string
}

func loadingOf(p *discover.Plugin) *loading {
	l := &loading{reached: map[place]Loss{}}
	if p.Package == nil {
		l.file(filepath.Join(p.Dir, "__init__.py"), Dead)
		return l
	}
	l.roots = p.Package.Paths
	l.absolute(p.Package.Module, Dead)
	return l
}

func (l *loading) file(path string, loss Loss) {
	if !disk.IsFile(path) || !l.reach(place{file: home.Resolve(path)}, loss) {
		return
	}
	if src, err := walk.Read(path, nil, syntax.MaxFileSize); err == nil { // the check has reported it if not
		l.block(syntax.Parse(src).Root(), path, loss)
	}
}

// reach records a place, and reports whether that is news.
func (l *loading) reach(at place, loss Loss) bool {
	if known := l.reached[at]; known == Dead || known == loss {
		return false
	}
	l.reached[at] = loss
	return true
}

func (l *loading) block(block syntax.Node, path string, loss Loss) {
	for stmt := range block.Children() {
		switch stmt.Kind() {
		case syntax.FunctionDef:
			if stmt.Name() == "register" && block.Kind() == syntax.Module {
				l.block(stmt.Body(), path, loss)
			}
		case syntax.Try:
			if swallows(stmt) {
				l.block(stmt.AsTry().Body, path, Silent)
			} else {
				l.block(stmt.AsTry().Body, path, loss)
			}
		case syntax.If:
			if stmt.AsIf().Test.Text() == "__package__" { // always true under Hermes
				l.block(stmt.AsIf().Then, path, loss)
			}
		case syntax.With:
			if !strings.Contains(stmt.First().Text(), "suppress") {
				l.block(stmt.Body(), path, loss)
			} else {
				l.block(stmt.Body(), path, Silent)
			}
		case syntax.Import, syntax.ImportFrom, syntax.ExprStmt, syntax.Assign, syntax.AnnAssign:
			l.statement(stmt, path, loss)
		}
	}
}

// swallows reports whether a try goes on without what failed. One that raises
// again, or only tries the same import by another spelling, does not.
func swallows(try syntax.Node) bool {
	for handler := range try.Children() {
		if handler.Kind() != syntax.Handler {
			continue
		}
		switch handler.Body().Last().Kind() {
		case syntax.Raise, syntax.Import, syntax.ImportFrom:
		default:
			return true
		}
	}
	return false
}

func (l *loading) statement(stmt syntax.Node, path string, loss Loss) {
	deferred := false
	stmt.Walk(func(n syntax.Node) bool {
		deferred = deferred || n.Kind() == syntax.Lambda
		return !deferred
	})
	first, _ := stmt.File().Position(stmt.Start())
	last, _ := stmt.File().Position(stmt.End())
	for line, file := first, home.Resolve(path); line <= last && !deferred; line++ {
		l.reach(place{file, line}, loss)
	}
	for alias := range stmt.Children() {
		if alias.Kind() != syntax.Alias {
			continue
		}
		name, level := alias.Imported().Path()
		if stmt.Kind() == syntax.ImportFrom {
			var module string
			module, level = stmt.Imported().Path()
			name = strings.TrimPrefix(module+"."+name, ".")
		}
		if level == 0 {
			l.absolute(name, loss)
			continue
		}
		dir := path
		for range level {
			dir = filepath.Dir(dir)
		}
		l.below(dir, strings.Split(name, "."), loss)
	}
}

// absolute imports a dotted name if it leads into one of the plugin's own packages.
func (l *loading) absolute(name string, loss Loss) {
	parts := strings.Split(name, ".")
	for _, root := range l.roots {
		for i := range parts {
			if strings.HasSuffix(filepath.ToSlash(strings.TrimSuffix(root, ".py")), "/"+strings.Join(parts[:i+1], "/")) {
				l.below(filepath.Dir(root), parts[i:], loss)
			}
		}
	}
}

// below imports each package and module on the way from dir.
func (l *loading) below(dir string, parts []string, loss Loss) {
	for _, part := range parts {
		dir = filepath.Join(dir, part)
		l.file(filepath.Join(dir, "__init__.py"), loss)
		l.file(dir+".py", loss)
	}
}
