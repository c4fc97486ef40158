package analyze

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/ignore"
	"github.com/hermes-compat/hermes-compat/internal/golang/edit"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// plan returns the edits for every reference that can be rewritten, and gives each other one its reason.
func (p *pass) plan(parsed bool) []rewrite.Edit {
	generator, generated := p.file.Generator()
	for _, c := range p.cases {
		if c.module != "" && c.expr != nil {
			whole, _ := p.resolver.Lookup(manifest.Symbol{Module: c.From.Module})
			if c.keepsName = c.To == (manifest.Symbol{Module: whole.To.Module, Name: c.From.Name}); c.keepsName && c.Manual {
				c.calls = nil
			}
		}
		switch {
		case p.ignored(c):
			c.reason = ignore.Reason()
		case generated:
			c.reason = finding.NotOurs.Because("%s", strings.TrimSpace("the file is generated "+generator))
			c.advice = "update the generator or its input, and run it again; the package may not compile until then"
		case !parsed:
			c.reason = finding.NotRead.Because("the file does not parse")
		case p.unnamed != "":
			c.reason = finding.Ambiguous.Because("the name of the package %s is not known", p.unnamed)
		default:
			c.reason, c.advice = p.obstacle(c)
		}
	}
	p.declineTogether()
	for _, c := range p.cases {
		module := c.module
		if c.Link {
			module = p.movedModule(p.module, c.From.Module)
		}
		if h, held := p.holds[migration{p.module, module}]; held && c.reason.IsZero() {
			c.reason, c.advice = h.reason, h.advice
		}
	}

	var sites []edit.Site
	for _, c := range p.cases {
		switch {
		case !c.reason.IsZero() && c.id != nil:
			c.Import.Uses = append(c.Import.Uses, c.id)
		case !c.reason.IsZero():
		case c.From.Name == "":
			c.Import.To = c.To.Module
		default:
			sites = append(sites, c.Site)
		}
	}
	if !slices.ContainsFunc(p.cases, func(c *staleRef) bool { return c.reason.IsZero() }) {
		return nil
	}
	edits, err := edit.Plan(p.file, edit.Env{
		Self:        p.self,
		Declared:    func(name string) bool { return p.project.Declares(p.file, name) },
		PackageName: p.packageName,
	}, p.imports, sites)
	if err != nil {
		for _, c := range p.cases {
			c.reason = finding.Spelling.Because("%v", err)
		}
		return nil
	}
	return edits
}

// importGroup holds the references that go through one import.
type importGroup struct {
	// whole is the import itself, if its package moved whole; names are the references with rows of their own.
	whole *staleRef
	names []*staleRef
}

// declineTogether declines each reference whose rewrite needs another that is declined. For example:
//
//	import "old/log" // the package moved, but this import must stay,
//	log.Gone()       // because Gone was removed
func (p *pass) declineTogether() {
	groups := map[*edit.Import]*importGroup{}
	for _, imp := range p.imports {
		groups[imp] = &importGroup{}
	}
	for _, c := range p.cases {
		if f := groups[c.Import]; c.expr != nil {
			f.names = append(f.names, c)
		} else if !c.Link {
			f.whole = c
		}
	}
	held := map[string]bool{}    // the packages that moved whole, and whose import stays
	staying := map[string]bool{} // the names of imports that stay
	for _, imp := range p.imports {
		f := groups[imp]
		if imp.Name == "." {
			p.declineDotted(imp, f.names)
		}
		// When a module moves, what needs a person is reported under the new import, where it can be mended.
		blocker := slices.IndexFunc(f.names, func(c *staleRef) bool {
			return !c.reason.IsZero() && (c.module == "" || imp.Name == "." || !c.Removed() && !c.Manual)
		})
		emptied := len(f.names) > 0 && len(imp.Uses) == 0 && !slices.ContainsFunc(f.names, func(c *staleRef) bool { return !c.reason.IsZero() })
		switch {
		case f.whole == nil:
		case emptied && !f.whole.reason.IsZero():
			// The import goes with its last use, so what became of the rest of the package does not matter.
			p.cases = slices.DeleteFunc(p.cases, func(c *staleRef) bool { return c == f.whole })
		case !f.whole.reason.IsZero():
			held[imp.Path] = true
		case blocker >= 0:
			other := f.names[blocker]
			f.whole.reason = finding.Together.Because("line %d uses %s, which cannot go with it", p.at(other.Name).Line, other.From)
			f.whole.advice = "change that use, and run fix again"
			held[imp.Path] = true
		}
		if f.whole != nil && held[imp.Path] {
			// Alone, such a name would bring in a second package of the same name.
			for _, c := range f.names {
				if c.reason.IsZero() && c.Since != "" && c.To.Module == f.whole.To.Module {
					c.reason, c.advice = finding.Together.Because("the import of its package is not rewritten"), "mend that first, and run fix again"
				}
			}
		}
		if !emptied && (f.whole == nil || held[imp.Path]) && imp.Name != imp.Path {
			staying[imp.Name] = true
		}
	}
	for _, c := range p.cases {
		switch {
		case !c.Link || !c.reason.IsZero():
		case held[c.From.Module] && !p.resolver.Listed(c.From):
			c.reason = finding.Together.Because("the import of its package is not rewritten")
		case staying[c.To.Module]:
			c.reason = finding.Spelling.Because("%s is the name of another import here", c.To.Module)
		}
	}
}

// declineDotted holds back the names of a dot import if it cannot be told whether the import is needed without them.
func (p *pass) declineDotted(imp *edit.Import, names []*staleRef) {
	used := len(imp.Uses) > 0 || slices.ContainsFunc(names, func(c *staleRef) bool { return !c.reason.IsZero() && !c.mayBeField })
	var doubt finding.Decline
	switch {
	case used && slices.ContainsFunc(p.imports, func(other *edit.Import) bool { return other != imp && other.Name == "." }):
		doubt = finding.Ambiguous.Because("with several dot imports it cannot be told whether this one is still needed")
	case !used && p.keyed[imp]:
		doubt = finding.Ambiguous.Because("it cannot be told whether the key of a literal still needs the dot import")
	default:
		return
	}
	for _, c := range names {
		if c.reason.IsZero() {
			c.reason, c.advice = doubt, "import the package by name, and run fix again"
		}
	}
}
