package manifest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/base/template"
)

// This file reads and checks what format 2 adds: changes and aliases.

var (
	// moveKeys describe the move of a top-level name or a module, and changeKeys a [Change].
	moveKeys   = []string{"go", "needs", "since", "module", "import", "unsure", "both", "positional", "corrects"}
	changeKeys = []string{"removed", "was", "params", "keywords", "passes", "abstract", "returns", "call", "value"}
	rowKeys    = slices.Concat([]string{"from", "to", "manual", "note", "evidence"}, moveKeys, changeKeys)
)

func (m Move) hasPythonKeys() bool { return m.Both || m.Positional != "" || m.Value != "" }

// isMember reports whether s has the form "module:Class.member".
func (s Symbol) isMember() bool { return strings.Contains(s.Name, ".") }

// parseMember is [ParseSymbol], but also accepts "module:Class.member".
func parseMember(lang Language, spec string) (Symbol, error) {
	path, name, _ := strings.Cut(spec, ":")
	class, member, ok := strings.Cut(name, ".")
	if !ok {
		return ParseSymbol(lang, spec)
	}
	if !isIdentifier(lang, class) || !isIdentifier(lang, member) {
		return Symbol{}, fmt.Errorf("%s is neither a top-level name nor of the form Class.member", quote(name))
	}
	return Symbol{path, name}, checkModule(lang, path)
}

func (r *reader) needsFormat2(line int, what string) {
	if r.version == 1 {
		r.failf(line, `%s needs format 2; write "version: 2" at the top`, what)
	}
}

// member reads a symbol that may be a member.
func (r *reader) member(node *yaml.Node, key string) Symbol {
	if node == nil || node.Kind != yaml.ScalarNode || r.manifest.Language == "" {
		sym, _ := r.symbol(node, key)
		return sym
	}
	sym, err := parseMember(r.manifest.Language, r.text(node, key))
	if err != nil {
		r.failf(node.Line, "%s: %v", key, err)
	} else if sym.isMember() {
		r.needsFormat2(node.Line, key+": the member "+sym.Name)
	}
	return sym
}

// readPythonKeys reads what format 2 adds to the move of a Python name. It takes "value" out of the row, where it would make a change.
func (r *reader) readPythonKeys(row map[string]*yaml.Node, move *Move) {
	isName := r.manifest.Language == Python && move.From.Name != "" && !move.From.isMember()
	move.Both = r.flag(row["both"], "both")
	for _, node := range r.list(row["positional"], "positional") {
		name := r.text(node, "positional")
		if move.Positional = strings.TrimSpace(move.Positional + " " + name); !isIdentifier(Python, name) {
			r.failf(node.Line, "positional: %s is not the name of a parameter", quote(name))
		}
	}
	if isName || r.manifest.Language == "" {
		move.Value = r.text(row["value"], "value")
		delete(row, "value")
	}
	if !move.hasPythonKeys() || len(r.faults) > 0 { // a faulty language or target would lead to a wrong message here
		return
	}
	r.needsFormat2(move.Line, `each of "both", "positional" and "value"`)
	switch operand := strings.TrimPrefix(move.Value, "-"); {
	case !isName || move.Removed() && (move.Value == "" || move.Positional != ""):
		r.failf(move.Line, `"both" and "positional" are only for a Python name that has a "to", and "both" for one with a "value" too`)
	case move.Value == "":
	case !move.Removed():
		r.failf(move.Line, `"value" stands in place of "to"; keep one of the two`)
	case !isIdentifier(Python, operand) && !template.IsNumber(operand):
		r.failf(move.Line, `value: %s is neither a number nor a name of the same module, such as "0.0" or "-inf"`, quote(move.Value))
	}
}

// readChange reads the change in a row, if it has one. The argument move holds the keys that all rows share.
func (r *reader) readChange(row map[string]*yaml.Node, move Move) (Change, bool) {
	stated := slices.IndexFunc(changeKeys, func(key string) bool { return row[key] != nil })
	if stated >= 0 {
		r.needsFormat2(move.Line, fmt.Sprintf("the key %q", changeKeys[stated]))
	} else if !move.From.isMember() {
		return Change{}, false
	}
	c := Change{
		Of:       move.From,
		Removed:  stated < 0 || r.flag(row["removed"], "removed"),
		Was:      r.text(row["was"], "was"),
		Params:   r.text(row["params"], "params"),
		Abstract: r.flag(row["abstract"], "abstract"),
		Call:     r.text(row["call"], "call"),
		Value:    r.text(row["value"], "value"),
		Manual:   move.Manual, Note: move.Note, Evidence: move.Evidence, Line: move.Line,
	}
	c.Returns, _ = r.symbol(row["returns"], "returns")
	for _, node := range r.list(row["passes"], "passes") {
		c.Passes = append(c.Passes, r.text(node, "passes"))
	}
	for from, to := range r.pairs(row["keywords"], "keywords", "{old: new}") {
		if c.Keywords == nil {
			c.Keywords = map[string]string{}
		}
		c.Keywords[r.text(from, "keywords")] = r.text(to, "keywords")
	}
	switch class := dotted.Root(move.From.Name); {
	case move.Removed() && row["to"] != nil && !isNull(row["to"]):
		return c, true // the target is faulty, which has been reported
	case move.Removed():
	case !move.From.isMember():
		c.From, c.Of = move.From, move.To
		if move.To.isMember() || move.TypeArgs != "" && c.Call == "" {
			r.failf(move.Line, "%q does not go with this kind of target; say it in a note", changeKeys[stated])
		}
		return c, true
	case move.To.Module != move.From.Module || dotted.Parent(move.To.Name) != class || move.TypeArgs != "":
		r.failf(move.Line, `to: a member keeps its class, as in "%s:%s.new_name"; if it went elsewhere, leave "to" out and say where in a note`, move.From.Module, class)
	case row["removed"] != nil && !c.Removed:
		r.failf(move.Line, `"to" says that the old name is gone, and "removed" that it is not; keep one of the two`)
	default:
		c.Removed, c.To = true, dotted.Last(move.To.Name)
	}
	for _, key := range moveKeys {
		if row[key] != nil {
			r.failf(move.Line, "%q is only for a row that moves a top-level name or a module", key)
		}
	}
	return c, true
}

// checkChange checks every text of a change, as they end up in users' source files.
func (r *reader) checkChange(c Change) {
	lang := r.manifest.Language
	check := func(key string, err error) {
		if err != nil {
			r.failf(c.Line, "%s: %v", key, err)
		}
	}
	of, err := parseMember(lang, c.Of.Spec())
	switch {
	case err != nil:
		check("from", err)
	case of != c.Of || of.Name == "":
		r.failf(c.Line, `%s is a module; this row needs "module:name" or "module:Class.member"`, quote(c.Of.Module))
	case !of.isMember() && (c.Removed || c.Abstract || c.To != ""):
		r.failf(c.Line, `"removed" and "abstract" are only for a member; a top-level name is removed by a row with only "from" and a note`)
	case c.To != "" && (!c.Removed || !isIdentifier(lang, c.To)):
		r.failf(c.Line, "to: %s must be the new name of a member that is gone", quote(c.To))
	case c.To == dotted.Last(of.Name):
		r.failf(c.Line, `%s is renamed to itself; leave "to" out`, of.Spec())
	case lang == Go && (c.Was != "" || c.Params != "" || len(c.Keywords)+len(c.Passes) > 0):
		r.failf(c.Line, `"was", "params", "keywords" and "passes" are only for Python manifests; for Go write a "call"`)
	case c.Manual && c.Note == "" && c.From.IsZero():
		r.warnf(c.Line, `%s is manual but has no "note" that says what to do`, of.Spec())
	}
	if !c.From.IsZero() {
		r.checkTopLevel(c.Line, "from", c.From)
	}
	if !c.Returns.IsZero() {
		r.checkTopLevel(c.Line, "returns", c.Returns)
	}
	check("was", checkParams(c.Was))
	check("params", checkParams(c.Params))
	for _, text := range c.Passes {
		_, err := signature.ParseCall(text)
		check("passes", err)
	}
	taken := map[string]bool{}
	for _, old := range slices.Sorted(maps.Keys(c.Keywords)) {
		name := c.Keywords[old]
		if !isIdentifier(Python, old) || !isIdentifier(Python, name) || old == name || taken[name] {
			r.failf(c.Line, "keywords: %s: %s must give a parameter a new name of its own", quote(old), quote(name))
		}
		taken[name] = true
	}
	if c.Call != "" {
		t, err := template.Parse(string(lang), c.Call)
		if err == nil && t.UsesReceiver() && !of.isMember() {
			err = errors.New("$0 is the receiver of a method, and this row is not about one")
		}
		check("call", err)
	}
	if c.Value != "" {
		t, err := template.Parse(string(lang), c.Value)
		if lang != Go || !of.isMember() || c.Call != "" {
			err = errors.New(`it is only for a removed Python name, or for a field of a Go struct that has no "call"`)
		} else if err == nil && (t.UsesReceiver() || t.UsesCallee()) {
			err = errors.New("a value has no $0 or $f; write $1 for the old value, or $* for its elements")
		}
		check("value", err)
	}
}

func checkParams(text string) error {
	if text == "" {
		return nil
	}
	_, err := signature.Parse(text)
	return err
}

func (r *reader) checkTopLevel(line int, key string, sym Symbol) {
	if r.checkSymbol(line, key, sym) && sym.Name == "" {
		r.failf(line, `%s: %s is a module; write "module:name"`, key, sym.Module)
	}
}

func (r *reader) readAliases(node *yaml.Node) {
	m := r.manifest
	if node != nil {
		r.needsFormat2(node.Line, `the key "aliases"`)
	}
	lines := map[Symbol]int{}
	for from, to := range r.pairs(node, "aliases", `{"module:Name": "other.module:Name"}`) {
		alias, ok := r.symbol(from, "aliases")
		if sym, known := r.symbol(to, "aliases"); ok && known {
			if m.Aliases == nil {
				m.Aliases = map[Symbol]Symbol{}
			}
			m.Aliases[alias], lines[alias] = sym, from.Line
		}
	}
	r.checkAliases(m.Aliases, lines)
}

func (r *reader) checkAliases(aliases map[Symbol]Symbol, lines map[Symbol]int) {
	for _, alias := range slices.SortedFunc(maps.Keys(aliases), compareSymbols) {
		sym, line := aliases[alias], lines[alias]
		r.checkTopLevel(line, "aliases", alias)
		r.checkTopLevel(line, "aliases", sym)
		if _, again := aliases[sym]; again {
			r.failf(line, "aliases: %s is an alias itself; name the path that the rows use", sym.Spec())
		}
	}
}

// leaveToHand makes a move manual whose target is an attribute of a class, which no import can bind.
func (m *Move) leaveToHand() {
	m.Manual = true
	m.Note = joinText(m.Note, fmt.Sprintf("write %s, with %s from %s", m.To.Name, dotted.Root(m.To.Name), m.To.Module))
}
