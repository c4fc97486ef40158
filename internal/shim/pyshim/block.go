package pyshim

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

//go:embed runtime.py
var runtimeTemplate string

// runtimePrefix starts the name of the module that serves a layer's names.
const runtimePrefix = "_compat_"

func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// slug turns a manifest's name into the end of a Python one.
func slug(name string) string { return strings.ToLower(strings.Join(words(name), "_")) }

// identifier turns a manifest's name into the start of a class name.
func identifier(name string) string {
	var out strings.Builder
	for _, word := range words(name) {
		out.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return strings.TrimLeft(out.String(), "0123456789")
}

func runtimeSource(m *manifest.Manifest, class string) string {
	class = cmp.Or(class, identifier(m.Name)+"CompatWarning")
	return strings.NewReplacer("CompatWarning", class, `"@REMOVAL@"`, literal(moveset.Deadline(m))).Replace(strings.ReplaceAll(runtimeTemplate, "\r\n", "\n")) + "\n\n"
}

// literal quotes text for Python, in ASCII, which suits a file in any encoding.
func literal(text string) string { return strconv.QuoteToASCII(text) }

// block returns the body of a module's block. The __getattr__ takes what it needs
// as defaults, so that it can stand beside one of the module's own, or another layer's.
func (a *adder) block(l *layer, restored restoration, now *syntax.File) string {
	start, table, restore := len(now.Src), surface.LazyTable, "_plugin_compat_restore"
	blocks, _ := Syntax.Blocks(now.Src) // put reports a faulty one
	if own := slices.IndexFunc(blocks, shim.Of(a.manifest.Name)); own >= 0 {
		start = blocks[own].Start
	}
	if len(blocks) > 0 && blocks[0].Start < start {
		// An earlier layer may still read its table by name.
		table, restore = table+"_"+strings.ToUpper(slug(a.manifest.Name)), restore+"_"+slug(a.manifest.Name)
	}
	redefines := ""
	if getters := now.Module().Local("__getattr__").Bindings(); len(getters) > 0 && getters[0].Start() < start {
		redefines = "  # noqa: F811"
	}

	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	line("# Keeps old import paths working, for other projects only. Written by hermes-compat shim add.")
	line("%s = {", table)
	for _, move := range l.forwards {
		switch to := move.To; {
		case move.Import != "":
			line("    %s: (%s, \"\"),", literal(move.From.Name), literal(move.Import))
		case to.Name == "":
			line("    %s: (%s, None),", literal(move.From.Name), literal(to.Module))
		default:
			line("    %s: (%s, %s),", literal(move.From.Name), literal(to.Module), literal(to.Name))
		}
	}
	for _, move := range restored.moves {
		line("    %s: None,", literal(move.From.Name))
	}
	line("}")
	line(`_PLUGIN_COMPAT_NEXT = globals().get("__getattr__")`)

	defaults, arguments, wanted := "", "", "name in _table"
	if len(restored.moves) > 0 {
		defaults, arguments = " _restore="+restore+",", ", _restore"
	}
	if l.whole != nil && !l.whole.Removed() {
		line("%s = %s", surface.MovedToName, literal(l.whole.To.Module))
		arguments += ", moved_to=" + surface.MovedToName
		wanted = `name not in ("__file__", "__path__", "__wrapped__")`
	}
	line("\n")
	if len(restored.moves) > 0 {
		line("def %s():\n%s\n", restore, restored.body)
	}
	line("def __getattr__(name, _table=%s,%s _next=_PLUGIN_COMPAT_NEXT):%s", table, defaults, redefines)
	line("    if %s:", wanted)
	line("        from %s import serve\n", a.runtime)
	line("        return serve(__name__, name, _table%s)", arguments)
	line("    if _next is None:")
	line(`        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")`)
	line("    return _next(name)\n\n")
	return out.String()
}
