// Package validate runs the checks of Hermes's plugin catalog on one plugin, and adds
// those for moved names and the plugin contract. The names and order of the checks
// are facts from NousResearch/hermes-agent (MIT).
//
// Whatever fails or warns is a finding too, so that a format which knows only findings misses nothing.
package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/contract"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/goplugin"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/installed"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// The rules.
var (
	Catalog   = finding.NewRule("catalog", "A check of the plugin catalog failed or warned.", "Follow the message.")
	Security  = finding.NewRule("security-scan", "The security scan objects to a line or file.", "Remove or reword it.")
	unbounded = finding.NewRule("unbounded-dependency", "A dependency has no upper bound.", "Add one with <, == or ~=.")
)

// Options says what a plugin is validated against.
type Options struct {
	// Launch starts the probe, against Checkout or, if that is nil, the stand-in.
	Launch   host.Launcher
	Checkout *checkout.Checkout
	// Check says what to check the source against.
	Check engine.Options
	// InstallDeps gives the probe a throw-away environment with the plugin's dependencies.
	// NotInstalled is told why that failed; the probe then does without.
	InstallDeps  bool
	NotInstalled func(error)
}

// Check is the outcome of one check.
type Check struct {
	Name   string
	OK     bool
	Detail string
	// Inconclusive says that a check which has not passed has not failed either.
	Inconclusive bool
}

// Result is the outcome of a validation. A check has failed exactly if a finding is an error.
type Result struct {
	Checks []Check
	// Findings are in report order, with files relative to the working directory.
	Findings []finding.Finding
	// Source is what reading the source for moved names covered.
	Source engine.Result
	// Omitted is what the catalog checks of this plugin, and this validation has not.
	Omitted []string
}

// validation is the work on one plugin. Until it ends, the files of findings are relative to the plugin.
type validation struct {
	Options
	Result
	plugin *discover.Plugin
	layout layout
	// faults are those of the check that is under way.
	faults []string
	// trusted are the platforms that the probe has seen registered with trusted_inbound.
	trusted []string
}

// place is a position in a file of the plugin.
type place struct {
	file         string
	line, column int
}

// Plugin validates the plugin in the folder path. A fault of the plugin is a failed check, not an error.
func Plugin(ctx context.Context, path string, opts Options) (*Result, error) {
	dir, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	v := &validation{Options: opts}
	if v.open(dir) {
		if err := v.run(ctx); err != nil {
			return nil, err
		}
	}
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	if rel, err := filepath.Rel(cwd, dir); err == nil {
		dir = rel
	}
	for i, f := range v.Findings {
		if !filepath.IsAbs(f.File) {
			v.Findings[i].File = filepath.ToSlash(filepath.Join(dir, f.File))
		}
	}
	finding.Sort(v.Findings)
	return &v.Result, context.Cause(ctx)
}

// open reads the manifest, and reports whether there is more to check.
func (v *validation) open(dir string) bool {
	if !disk.IsDir(dir) {
		v.fail(place{}, "%s is not a folder; name the plugin's folder", dir)
		v.conclude("plugin directory", "")
		return false
	}
	m, err := discover.ReadManifest(dir)
	name, file := "manifest", place{file: filepath.Base(m.File)}
	switch {
	case errors.Is(err, discover.ErrNoManifest):
		v.fail(place{}, "there is no plugin.yaml; add one, or name the plugin's own folder")
	case err != nil:
		v.fail(file, "%s cannot be read: %v", file.file, err)
	case m.Portable && missing(m.Fields["name"]):
		v.fail(file, "plugin.json has no name")
	}
	if m.Portable {
		name = "portable manifest"
	}
	v.conclude(name, file.file+" parses")
	if err != nil {
		return false
	}
	v.plugin, v.layout = &discover.Plugin{Manifest: m, Key: m.Name, Source: discover.User, Dir: dir}, layoutOf(m.File)
	if m.Kind == discover.Exclusive {
		for _, found := range discover.InFolder(dir) {
			v.plugin.MemoryName = found.MemoryName // a memory provider has a loader of its own
		}
	}
	return true
}

func (v *validation) run(ctx context.Context) error {
	if v.plugin.Portable { // Hermes imports no code of a portable plugin
		v.Omitted = append(v.Omitted, "the fields of plugin.json but its name, and the package's skills and servers")
		err := v.securityScan(ctx)
		v.desktop()
		return err
	}
	v.fields()
	v.requiresHermes()
	v.configSchema()
	v.requiresEnv()
	v.oauth()
	v.loadable()
	requirements := v.dependencies()

	source, err := installed.CheckOne(v.plugin, home.Home{}, v.Checkout, v.Check)
	if err != nil {
		return err
	}
	v.Source = source.Result
	inGo := goplugin.Is(v.plugin.Dir)
	var broken []finding.Finding
	if !inGo {
		resolver := resolve.New(v.Check.Moves, manifest.Python)
		if v.Check.Host != nil {
			resolver.UseHost(v.Check.Host)
		}
		if broken, err = contract.Check(v.plugin.Dir, v.plugin.Manifest, resolver); err != nil {
			return err
		}
	}
	var ofNames, ofMembers []finding.Finding
	for _, f := range source.Findings {
		if f.Rule.AboutMembers() {
			ofMembers = append(ofMembers, f)
		} else {
			ofNames = append(ofNames, f)
		}
	}
	overrides, stale, misfits := v.adopt(broken, source), v.adopt(ofNames, source), v.adopt(ofMembers, source)

	loaded, err := v.probe(ctx, requirements)
	if err != nil {
		return err
	}
	v.collisions(loaded.Tools)
	v.trustedInbound()
	if err := v.securityScan(ctx); err != nil {
		return err
	}
	if inGo {
		v.conclude("no core override", "skipped: the plugin is not in Python")
	} else {
		v.summarize("no core override", overrides, "no runtime rebinds of Hermes core")
	}
	v.desktop()
	v.locales()
	passed := "no use of a name that is known to have moved or gone"
	if source.Unchecked != "" {
		passed = "skipped"
		v.warn(v.layout.at(), Catalog, source.Unchecked, "")
	}
	v.summarize("compat imports", stale, passed)
	if len(misfits) > 0 {
		v.summarize("compat methods", misfits, "")
	}
	return nil
}

// adopt takes over an analyzer's findings, and returns the place and subject of each error.
func (v *validation) adopt(findings []finding.Finding, source *installed.Plugin) (sites []string) {
	for _, f := range findings {
		f.File = source.Within(f.File)
		v.Findings = append(v.Findings, f)
		if f.Severity == finding.Error {
			sites = append(sites, fmt.Sprintf("%s (%s:%d)", cmp.Or(f.Old, string(f.Rule)), f.File, f.Line))
		}
	}
	return sites
}

// summarize concludes a check whose faults are findings already.
func (v *validation) summarize(name string, sites []string, passed string) {
	const shown = 8
	if len(sites) > shown {
		sites = append(slices.Clone(sites[:shown-1]), fmt.Sprintf("%s (+%d more)", sites[shown-1], len(sites)-shown))
	}
	v.faults = sites
	v.conclude(name, passed)
}

// conclude ends the check that is under way. passed is its detail if it has no fault.
func (v *validation) conclude(name, passed string) {
	c := Check{Name: name, OK: len(v.faults) == 0, Detail: passed}
	if !c.OK {
		c.Detail = strings.Join(v.faults, "; ")
	}
	v.Checks, v.faults = append(v.Checks, c), nil
}

// fail adds a fault to the check that is under way.
func (v *validation) fail(at place, format string, args ...any) {
	f := v.warn(at, Catalog, fmt.Sprintf(format, args...), "")
	f.Severity, f.Effect = finding.Error, finding.Load
	v.faults = append(v.faults, f.Message)
}

func (v *validation) warn(at place, rule finding.Rule, message, advice string) *finding.Finding {
	v.Findings = append(v.Findings, finding.Finding{
		File: at.file, Line: max(at.line, 1), Column: max(at.column, 1), Rule: rule, Severity: finding.Warning,
		Effect: finding.Silent, Message: message, Advice: advice, Basis: "plugin contract",
	})
	return &v.Findings[len(v.Findings)-1]
}
