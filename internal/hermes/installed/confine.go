package installed

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

// confine narrows the plugin's result to what is its own, and to what breaks at run time.
func (p *Plugin) confine(c *checkout.Checkout) {
	foreign := func(string) bool { return false }
	if p.Package != nil && p.Package.Files != nil {
		own := map[string]bool{}
		for file := range p.Package.Files {
			own[home.Resolve(file)] = true
		}
		foreign = func(name string) bool { return strings.HasSuffix(name, ".py") && !own[p.path(name)] }
	}
	p.Findings = slices.DeleteFunc(AtRunTime(p.Findings), func(f finding.Finding) bool { return foreign(f.File) })
	p.Rewrites = slices.DeleteFunc(p.Rewrites, func(rw engine.Rewrite) bool { return foreign(rw.File) })

	for i := range p.Findings {
		if f := &p.Findings[i]; f.Fixable || f.Reason != "" {
			if reason, advice := p.refusal(p.path(f.File), c); reason != "" {
				f.Refuse(finding.NotOurs.Because("%s", reason), advice)
			}
		}
	}
	p.Rewrites = slices.DeleteFunc(p.Rewrites, func(rw engine.Rewrite) bool {
		reason, _ := p.refusal(rw.Path, c)
		return reason != ""
	})
	for i := range p.Rewrites {
		rw := &p.Rewrites[i]
		rw.Remaining = AtRunTime(rw.Remaining)
		if rw.Via = p.Dir; p.Package != nil || !home.Within(p.Uses[0].Home.Dir, filepath.Dir(p.Dir)) {
			rw.Via = p.Uses[0].Home.Dir // the home's settings are what led here
		}
	}
}

// refusal says why the file at a real path must not be written, and what to do
// instead. If it may be, both are "".
func (p *Plugin) refusal(path string, c *checkout.Checkout) (reason, advice string) {
	switch {
	case isHermes(path, c):
		return "the file is part of Hermes itself", "update Hermes"
	case p.Package != nil && p.Package.Files != nil && !home.Within(p.Package.Site, path):
		return "the file is a link into the installer's cache, which other environments share",
			"reinstall " + p.Package.Distribution + " with UV_LINK_MODE=copy, then fix again"
	}
	return "", ""
}

// isHermes reports whether the file at a real path is in a checkout, and not in an
// environment or a hidden folder there.
func isHermes(path string, c *checkout.Checkout) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if checkout.Is(dir) || c != nil && dir == home.Resolve(c.Dir) {
			below := filepath.ToSlash(strings.TrimPrefix(path, dir))
			return !strings.HasPrefix(below, "/.") && !strings.Contains(below, "/site-packages/")
		}
	}
	return false
}

// AtRunTime drops the warnings, which break nothing there. A host cannot load a file that does not
// parse, so that is always an error.
func AtRunTime(findings []finding.Finding) []finding.Finding {
	for i := range findings {
		if findings[i].Rule == finding.Unparsed {
			findings[i].Severity = finding.Error
		}
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Severity == finding.Warning })
}
