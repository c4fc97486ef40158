package pyshim

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/hermes-compat/hermes-compat/internal/manifest"
	"github.com/hermes-compat/hermes-compat/internal/surface"
)

//go:embed runtime.py
var runtimeTemplate string

// runtimePrefix starts the name of the module that serves a layer's names.
const runtimePrefix = "_compat_"

// identifier turns a manifest's name into a Python one, in CamelCase.
func identifier(name string) string {
	var out strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		out.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return strings.TrimLeft(out.String(), "0123456789")
}

func runtimeSource(m *manifest.Manifest) string {
	class := identifier(m.Name) + "CompatWarning"
	if m.Name == "hermes" {
		class = "HermesPluginCompatWarning" // the name that Hermes's own layer used, and that filters may hold
	}
	removal := "in a later release"
	if m.Removal != "" {
		removal = "on " + m.Removal
	}
	return strings.NewReplacer("CompatWarning", class, `"@REMOVAL@"`, literal(removal)).Replace(runtimeTemplate)
}

// literal quotes text for Python, in ASCII, which suits a file in any encoding.
func literal(text string) string { return strconv.QuoteToASCII(text) }

// block returns the body of a module's block. The __getattr__ takes what it needs
// as defaults, so that it can stand beside one of the module's own, or another layer's.
func (a *adder) block(l *layer, restored restoration) string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	line("# Keeps old import paths working, for other projects only. Written by hermes-compat shim add.")
	line("%s = {", surface.LazyTable)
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
	line("}\n\n")

	defaults, arguments, wanted := "", "", "name in _table"
	if len(restored.moves) > 0 {
		line("def _plugin_compat_restore():\n%s\n", restored.body)
		defaults, arguments = " _restore=_plugin_compat_restore,", ", _restore"
	}
	if l.whole != nil && !l.whole.Removed() {
		arguments += ", moved_to=" + literal(l.whole.To.Module)
		wanted += ` or name == "__all__" or not name.endswith("__")`
	}
	line(`def __getattr__(name, _table=%s,%s _next=globals().get("__getattr__")):`, surface.LazyTable, defaults)
	line("    if %s:", wanted)
	line("        from %s import serve\n", a.runtime)
	line("        return serve(__name__, name, _table%s)", arguments)
	line("    if _next is None:")
	line(`        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")`)
	line("    return _next(name)\n\n")
	return out.String()
}
