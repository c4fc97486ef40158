package manifest

import (
	"cmp"
	"fmt"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
)

// validate holds a manifest to the rules of the file format. A program may have
// built or changed it, and its symbols end up in users' source files.
func validate(m *Manifest) Problems {
	if m.digest != nil {
		return nil
	}
	// The reader's warnings go to a manifest of its own, so m stays as it is.
	r := &reader{manifest: &Manifest{File: m.place(), Language: m.Language}}
	if m.Language != Python && m.Language != Go {
		r.failf(0, "unknown language %s; set Language to manifest.Python or manifest.Go", quote(string(m.Language)))
		return r.faults
	}
	r.checkName(0, m.Name)
	r.checkRemoval(0, m.Removal)
	r.checkRelease(0, "deprecated_in", m.DeprecatedIn)
	r.checkRelease(0, "supported_through", m.SupportedThrough)
	r.checkRelease(0, "removed_in", m.RemovedIn)
	for _, root := range m.Roots {
		r.checkRoot(0, root)
	}
	if m.Umbrella != "" {
		r.checkRoot(0, m.Umbrella)
	}
	for _, way := range m.Supported {
		if way.For == "" || way.Use == "" {
			r.failf(0, "supported: {For: %s, Use: %s} needs both its fields", quote(way.For), quote(way.Use))
		}
	}
	for _, pkg := range m.Packages {
		r.checkPackage(pkg)
	}
	for i, move := range m.Moves {
		before := len(r.faults)
		r.checkRow(move)
		for j := before; j < len(r.faults) && move.Line == 0; j++ {
			r.faults[j].Message = fmt.Sprintf("Moves[%d]: %s", i, r.faults[j].Message)
		}
	}
	for _, change := range m.Changes {
		r.checkChange(change)
	}
	r.checkAliases(m.Aliases, nil)
	for _, sym := range m.Kept {
		r.checkSymbol(0, "kept", sym)
	}
	return r.faults
}

func (r *reader) checkRow(m Move) {
	to := m.To
	if _, err := parseMember(r.manifest.Language, to.Spec()); err == nil && m.Manual {
		to.Name = dotted.Root(to.Name)
	}
	if !r.checkSymbol(m.Line, "from", m.From) || !m.Removed() && !r.checkSymbol(m.Line, "to", to) {
		return
	}
	if m.TypeArgs != "" {
		if r.manifest.Language != Go || m.To.Name == "" {
			r.failf(m.Line, "to: only a Go name takes type arguments")
		} else if _, err := parseTypeArgs(m.TypeArgs); err != nil {
			r.failf(m.Line, "to: %v", err)
		}
	}
	r.checkMove(m, r.manifest.Language == Python && needsModuleMark(m))
	r.checkVersions(m)
	r.checkSince(m)
}

func (r *reader) checkSymbol(line int, key string, sym Symbol) bool {
	parsed, err := ParseSymbol(r.manifest.Language, sym.Spec())
	if err == nil && parsed != sym {
		err = fmt.Errorf("the module %s holds a name; put that in Name, or use ParseSymbol", quote(sym.Module))
	}
	if err != nil {
		r.failf(line, "%s: %v", key, err)
	}
	return err == nil
}

// unnamed is the name of a manifest that neither has one nor can take it from a file.
const unnamed = "manifest"

// source returns the Source of the manifest's rows.
func (m *Manifest) source() string { return cmp.Or(m.Name, unnamed) }

// place returns the File of the manifest's problems.
func (m *Manifest) place() string { return cmp.Or(m.File, m.source()) }
