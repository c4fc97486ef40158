package manifest

import (
	"slices"
	"strings"
)

// upstreamRow is one entry of Hermes's own manifest, in either of its formats.
// Its target is only a module: it omits the original name of an aliased import,
// and in a few rows it is wrong. So a row is a claim to be weighed, and the
// built-in manifest, whose rows were compared with the source, is the measure.
type upstreamRow struct {
	module, name, kind, target string
	line                       int
}

func upstreamKinds() []string {
	return []string{"moved", "moved-lazy", "import", "restored-def", "restored-helper", "restored-import", "module-stub", "unrestorable"}
}

func (row upstreamRow) from() Symbol {
	if row.kind == "module-stub" {
		return Symbol{Module: row.module}
	}
	return Symbol{row.module, row.name}
}

// homeless reports whether the row's target is a remark and not a location.
func (row upstreamRow) homeless() bool {
	switch row.kind {
	case "restored-def", "restored-helper", "unrestorable":
		return true
	case "module-stub":
		return row.target == "" || strings.HasPrefix(row.target, "(")
	}
	return strings.HasPrefix(row.target, "(")
}

// agrees reports whether the row is upstream's way of saying what known says.
func (row upstreamRow) agrees(known Move) bool {
	if row.homeless() {
		// Upstream gave up on imports inside "try", and copied some helpers that it also forwards.
		return known.Removed() || row.kind == "unrestorable" || row.kind == "restored-helper"
	}
	// For "from rich import box as rich_box" it lists the package and not the submodule.
	submodule := known.To.Name == "" && Python.within(known.To.Module, row.target)
	return submodule || row.target == known.To.Module || row.target == known.To.String() || row.target == known.Import
}

// readUpstream turns rows into the manifest's moves.
func (r *reader) readUpstream(rows []upstreamRow) {
	m := r.manifest
	m.Language = Python
	hermes, _ := newIndex(Python, []*Manifest{builtin("hermes")}) // built in, so without faults
	imports := knownImports(hermes)
	position := map[Symbol]int{}
	for _, row := range rows {
		row.kind = strings.ToLower(row.kind)
		if !r.checkUpstreamRow(row) {
			continue
		}
		if row.kind == "unrestorable" && hermes.Kept(row.from()) {
			// A submodule that is still there, listed because it has no definition in its package.
			m.Kept = append(m.Kept, row.from())
			continue
		}
		move := r.weigh(row, hermes, imports)
		move.Line = row.line
		// A name is listed twice when a restored definition also needs it.
		i, repeated := position[move.From]
		switch {
		case !repeated:
			position[move.From] = len(m.Moves)
			m.Moves = append(m.Moves, move)
		case move.Removed() || move.To == m.Moves[i].To:
		case m.Moves[i].Removed():
			m.Moves[i] = move
		default:
			m.Moves = append(m.Moves, move) // two targets, which the index reports
		}
	}
}

func (r *reader) checkUpstreamRow(row upstreamRow) bool {
	if !slices.Contains(upstreamKinds(), row.kind) {
		r.failf(row.line, "unknown kind %s %s", quote(row.kind), choose(row.kind, upstreamKinds()))
		return false
	}
	err := checkModule(Python, row.module)
	if err == nil && !row.homeless() {
		err = checkModule(Python, row.target)
	}
	switch {
	case err != nil:
		r.failf(row.line, "%v", err)
	case row.kind == "module-stub" && row.name != "*" && row.name != "":
		r.failf(row.line, `a module-stub row has the name "*", not %s`, quote(row.name))
	case row.kind != "module-stub" && !isIdentifier(Python, row.name):
		r.failf(row.line, "%s is not a Python name", quote(row.name))
	default:
		return true
	}
	return false
}

// weigh returns the built-in row where that refines or corrects this one, and
// otherwise what the row says by itself.
func (r *reader) weigh(row upstreamRow, hermes *index, imports map[Symbol]bool) Move {
	if known := hermes.row(row.from()); known != nil {
		move := *known
		if !row.homeless() && row.target == known.Corrects {
			r.warnf(row.line, "%s: the listed target %s is wrong; corrected from the built-in manifest hermes to %s",
				known.From.Spec(), row.target, describeTarget(move))
			move.Evidence = "corrected by the built-in manifest hermes: " + move.Evidence
			return move
		}
		if row.agrees(move) {
			return move
		}
	}
	move := Move{From: row.from(), Evidence: "listed as " + row.kind}
	switch {
	case row.homeless():
	case row.kind == "module-stub":
		move.To = Symbol{Module: row.target}
	case row.kind == "import" || row.kind == "restored-import":
		readImport(&move, row, imports)
	default:
		readMoved(&move, row)
	}
	return move
}

func readMoved(move *Move, row upstreamRow) {
	move.To = Symbol{row.target, row.name}
	if renamed, ok := splitCapital(row.target); ok {
		move.To = renamed
	} else if strings.HasSuffix(row.target, "."+row.name) {
		move.Manual = true
		move.Note = "the manifest does not say whether " + row.target + " is the new path itself or the module that holds the name"
	}
}

func readImport(move *Move, row upstreamRow, imports map[Symbol]bool) {
	switch {
	case strings.HasPrefix(row.target, row.name+"."):
		move.To, move.Import = Symbol{Module: row.name}, row.target
		return
	case row.target == row.name:
		move.To = Symbol{Module: row.target}
		move.Note = "the manifest does not say whether this was the module " + row.target + " or a name inside it"
	default:
		move.To = Symbol{row.target, row.name}
		move.Note = "the manifest does not say whether this was imported from " + row.target + " under another name"
	}
	if move.Manual = !imports[move.To]; !move.Manual {
		move.Note = ""
	}
}

// knownImports returns the targets that an "import" row can only mean one way:
// those that the built-in manifest shows to exist under their own name.
func knownImports(hermes *index) map[Symbol]bool {
	known := map[Symbol]bool{}
	for _, m := range hermes.rows {
		ownName := m.To.Name == m.From.Name || m.To == Symbol{Module: m.From.Name} && !holdsOwnName(m.To.Module)
		if m.From.Name != "" && !m.Manual && ownName {
			known[m.To] = true
		}
	}
	return known
}

// holdsOwnName reports whether a module that the built-in manifest names has an
// attribute called like itself, so that "import time" and "from time import
// time" give the same upstream row.
func holdsOwnName(module string) bool {
	switch module {
	case "copy", "datetime", "fnmatch", "platform", "random", "select", "shlex", "signal", "socket", "time":
		return true
	}
	return false
}
