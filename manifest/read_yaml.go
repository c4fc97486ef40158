package manifest

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
)

// formatVersion is the newest version of the YAML format.
const formatVersion = 2

const minimalManifest = `a manifest needs "version: 1", "language" and "moves"`

// readYAML reads our own format. It walks the node tree instead of decoding
// into structs, so that every fault has its line and none hides the next.
func (r *reader) readYAML(text string) {
	root := r.document(text)
	if root == nil {
		return
	}
	if root.Kind != yaml.MappingNode {
		r.failf(root.Line, "this is not a manifest; %s", minimalManifest)
		return
	}
	// Keys that a later version adds would only bury this message.
	if !r.knownVersion(root) {
		return
	}
	top := r.fields(root, "version", "name", "language", "removal", "deprecated_in", "supported_through", "removed_in", "guide",
		"layer_removed", "description", "credit", "roots", "umbrella", "supported", "kept", "packages", "aliases", "moves")
	r.require(root, top, "version", "language", "moves")
	r.readHead(top)
	m := r.manifest
	if node := top["umbrella"]; node != nil {
		if name := r.text(node, "umbrella"); r.checkRoot(node.Line, name) {
			m.Umbrella = name
		}
	}
	for _, node := range r.list(top["roots"], "roots") {
		if name := r.text(node, "roots"); r.checkRoot(node.Line, name) {
			m.Roots = append(m.Roots, name)
		}
	}
	for _, node := range r.list(top["supported"], "supported") {
		r.readReplacement(node)
	}
	r.readPackages(top["packages"])
	r.readAliases(top["aliases"])
	seen := map[Move]int{}
	for _, node := range r.list(top["moves"], "moves") {
		if move, ok := r.readRow(node); ok {
			key := Move{From: move.From, To: move.To, TypeArgs: move.TypeArgs}
			if first, repeated := seen[key]; repeated {
				r.warnf(move.Line, "%s repeats line %d", move.From.Spec(), first)
			} else {
				seen[key] = move.Line
			}
			m.Moves = append(m.Moves, move)
		}
	}
	r.readKept(r.list(top["kept"], "kept"))
}

// document returns the root of the one YAML document in text, or nil.
func (r *reader) document(text string) *yaml.Node {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			if root == nil {
				r.failf(0, "is empty; %s", minimalManifest)
			}
			return root
		case err != nil:
			r.syntaxError(text, err)
			return nil
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root != nil:
			r.failf(doc.Line, "a second YAML document starts here; give each manifest its own file")
			return nil
		default:
			root = doc.Content[0]
		}
	}
}

// syntaxError reports the YAML library's error, which has its line only as text.
func (r *reader) syntaxError(text string, err error) {
	cause, line := strings.TrimPrefix(err.Error(), "yaml: "), 0
	if rest, ok := strings.CutPrefix(cause, "line "); ok {
		number, after, _ := strings.Cut(rest, ": ")
		if n, err := strconv.Atoi(number); err == nil {
			cause, line = after, n
		}
	}
	if at, advice := pyyaml.Accident(text); advice != "" {
		cause, line = advice, lineAt(text, at)
	}
	r.failf(line, "not valid YAML: %s", cause)
}

func (r *reader) knownVersion(root *yaml.Node) bool {
	for pair := range slices.Chunk(root.Content, 2) {
		if pair[0].Value != "version" {
			continue
		}
		value := resolve(pair[1])
		version, err := strconv.ParseFloat(value.Value, 64)
		switch {
		case err == nil && (version == 1 || version == formatVersion):
			r.version = int(version)
			return true
		case err == nil && version > formatVersion:
			r.failf(value.Line, "format version %s is newer than this program, which reads up to version %d; upgrade hermes-compat", value.Value, formatVersion)
		default:
			r.failf(value.Line, `version: %s is not a version of the manifest format; write "version: %d"`, quote(value.Value), formatVersion)
		}
		return false
	}
	return true
}

func (r *reader) readHead(top map[string]*yaml.Node) {
	m := r.manifest
	m.Description = r.text(top["description"], "description")
	m.Credit = r.text(top["credit"], "credit")
	m.Guide = r.text(top["guide"], "guide")
	m.DeprecatedIn = r.release(top["deprecated_in"], "deprecated_in")
	m.SupportedThrough = r.release(top["supported_through"], "supported_through")
	m.RemovedIn = r.release(top["removed_in"], "removed_in")
	m.LayerRemoved = r.flag(top["layer_removed"], "layer_removed")
	if name := r.text(top["name"], "name"); name != "" && r.checkName(top["name"].Line, name) {
		m.Name = name
	}
	if node := top["language"]; node != nil {
		switch word := r.text(node, "language"); strings.ToLower(word) {
		case "python":
			m.Language = Python
		case "go":
			m.Language = Go
		default:
			r.failf(node.Line, "unknown language %s %s", quote(word), choose(word, []string{"python", "go"}))
		}
	}
	if m.Removal = r.text(top["removal"], "removal"); m.Removal != "" {
		r.checkRemoval(top["removal"].Line, m.Removal)
	}
}

func (r *reader) checkName(line int, name string) bool {
	ok := name == "" || isPlainName(name)
	if !ok {
		r.failf(line, "name: %s must be one line of printable text", quote(name))
	}
	return ok
}

func (r *reader) checkRemoval(line int, day string) {
	if day != "" && !isDate(day) {
		r.failf(line, "removal: %s is not a date of the form YYYY-MM-DD", quote(day))
	}
}

func (r *reader) checkRoot(line int, root string) bool {
	ok := r.manifest.Language != Go && isIdentifier(Python, root)
	if !ok {
		r.failf(line, "roots: %s is not a top-level name of a Python host", quote(root))
	}
	return ok
}

func isPlainName(name string) bool {
	return name != "" && name == strings.TrimSpace(name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar })
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

func (r *reader) readReplacement(node *yaml.Node) {
	if node.Kind != yaml.MappingNode {
		r.failf(node.Line, `each entry of "supported" has the form {for: "dotted.path", use: "advice"}`)
		return
	}
	row := r.fields(node, "for", "use")
	if !r.require(node, row, "for", "use") {
		return
	}
	path, ok := r.symbol(row["for"], "for")
	if use := r.text(row["use"], "use"); use == "" {
		r.failf(node.Line, `"use" is empty; name the supported way`)
	} else if ok {
		r.manifest.Supported = append(r.manifest.Supported, Replacement{For: path.String(), Use: use})
	}
}

func (r *reader) readKept(nodes []*yaml.Node) {
	if len(nodes) == 0 {
		return
	}
	rows := map[Symbol]int{}
	for _, move := range r.manifest.Moves {
		rows[move.From] = move.Line
	}
	for _, node := range nodes {
		sym, ok := r.symbol(node, "kept")
		if line, moved := rows[sym]; moved {
			r.failf(node.Line, "%s is kept here but has a row on line %d; remove one of them", sym.Spec(), line)
		} else if line, whole := rows[Symbol{Module: sym.Module}]; whole && r.manifest.Language == Go {
			r.failf(node.Line, `%s is kept here but its package moves on line %d; give the name a row with a "note" instead`, sym.Spec(), line)
		} else if ok {
			r.manifest.Kept = append(r.manifest.Kept, sym)
		}
	}
}

// readRow reads one row: it keeps its change, and returns its move. A faulty row is left out, so that it causes no further errors.
func (r *reader) readRow(node *yaml.Node) (Move, bool) {
	if node.Kind != yaml.MappingNode {
		r.failf(node.Line, `each entry of "moves" has the form {from: "module:name", to: "module:name"}`)
		return Move{}, false
	}
	before := len(r.faults)
	row := r.fields(node, rowKeys...)
	r.require(node, row, "from")
	move := Move{
		MinGo:    r.text(row["go"], "go"),
		Needs:    r.text(row["needs"], "needs"),
		Since:    r.text(row["since"], "since"),
		Import:   r.text(row["import"], "import"),
		Manual:   r.flag(row["manual"], "manual"),
		Unsure:   r.flag(row["unsure"], "unsure"),
		Note:     r.text(row["note"], "note"),
		Corrects: r.text(row["corrects"], "corrects"),
		Evidence: r.text(row["evidence"], "evidence"),
		Line:     node.Line,
	}
	move.From = r.member(row["from"], "from")
	if to := row["to"]; to != nil && !isNull(to) {
		r.readTarget(to, &move)
	}
	marked := r.flag(row["module"], "module")
	r.readPythonKeys(row, &move)
	change, changed := r.readChange(row, move)
	if len(r.faults) > before || r.manifest.Language == "" {
		return Move{}, false
	}
	moved := !changed || !change.From.IsZero()
	if moved {
		if move.To.isMember() {
			move.leaveToHand()
		}
		r.checkMove(move, marked)
		r.checkVersions(move)
		r.checkSince(move)
	}
	if changed {
		if r.checkChange(change); len(r.faults) == before {
			r.manifest.Changes = append(r.manifest.Changes, change)
		}
	}
	return move, moved && len(r.faults) == before
}

// checkMove checks that the parts of a row fit together.
func (r *reader) checkMove(m Move, marked bool) {
	lang := r.manifest.Language
	nameToModule := m.From.Name != "" && !m.Removed() && m.To.Name == ""
	meant, dotted := splitCapital(m.From.Module)
	switch {
	case m.From == m.To:
		r.failf(m.Line, "%s moves to itself, which is a cycle; remove the row", m.From.Spec())
	case m.From.Name == "" && m.To.Name != "":
		r.failf(m.Line, `the module %s cannot move to the name %s; write "from" as "module:name" too`, m.From.Spec(), m.To.Spec())
	case nameToModule && lang == Go:
		r.failf(m.Line, `"to" lacks a name (did you mean %q?)`, withName(m))
	case needsModuleMark(m) && !marked:
		r.failf(m.Line, `"to" lacks a name (did you mean %q?); if %s was bound to that module itself, add "module: true"`, withName(m), m.From.Name)
	case marked && !nameToModule:
		r.failf(m.Line, `"module: true" is only for a name whose "to" is a Python module`)
	case m.Import != "" && (!nameToModule || !strings.HasPrefix(m.Import, m.To.Module+".") || checkModule(lang, m.Import) != nil):
		r.failf(m.Line, `import: %s must be a submodule of the Python package in "to"`, quote(m.Import))
	case m.From.Name == "" && dotted:
		r.warnf(m.Line, "%s is read as a whole module (did you mean %q?)", m.From.Module, meant.Spec())
	case m.Manual && m.Note == "":
		r.warnf(m.Line, `%s is manual but has no "note" that says what to do`, m.From.Spec())
	}
}

// withName returns the target that a row whose "to" has no colon probably means.
func withName(m Move) string {
	if module, ok := strings.CutSuffix(m.To.Module, "."+m.From.Name); ok {
		return Symbol{module, m.From.Name}.Spec()
	}
	if sym, ok := splitCapital(m.To.Module); ok {
		return sym.Spec()
	}
	return Symbol{m.To.Module, m.From.Name}.Spec()
}
