package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/goplugin"
	"github.com/hermes-compat/hermes-compat/internal/python/requirement"
)

// Checkup is a diagnosis with the checks of Hermes's "plugins doctor".
type Checkup struct {
	*Diagnosis
	Errors, Warnings []string
	// hooks are the names that the Hermes in use has.
	hooks      []string
	onCheckout bool
}

// Doctor loads a plugin, whether it is enabled or not, calls its adapters and providers,
// and compares what it declares with what it does.
func (e *Examiner) Doctor(ctx context.Context, found *discover.Plugin) (*Checkup, error) {
	p := *found
	if !p.IsEnabled() {
		p.State = discover.NotEnabled
	}
	if p.Err != nil {
		p.State, p.Reason = discover.Invalid, fmt.Sprintf("%s: %v", filepath.Base(p.File), p.Err)
	} else if c := e.Checkout; c != nil && c.Split && !discover.Satisfies(p.RequiresHermes, c.Version) {
		p.State, p.Reason = discover.Incompatible, fmt.Sprintf("requires hermes %s, running %s", p.RequiresHermes, c.Version)
	}
	d, err := e.One(ctx, &p, Use)
	if err != nil {
		return nil, err
	}
	c := &Checkup{Diagnosis: d, hooks: e.Checkout.API().Hooks, onCheckout: e.Checkout != nil}
	switch failure := d.Trial.Failure; {
	case p.Err != nil:
		c.errorf("no valid manifest: %s", d.Reason)
		return c, nil
	case failure != nil && neverRan(failure):
		c.errorf("%s", d.Reason)
	case d.stoppedAtUnknown:
		c.warnf("the load is inconclusive, as it stopped at %s:%d: %s", failure.File, failure.Line, d.Reason)
	case failure != nil && failure.File != "":
		c.errorf("Plugin registration failed: %s (%s:%d)", d.Reason, failure.File, failure.Line)
	case failure != nil || d.Verdict == Failed:
		c.errorf("Plugin registration failed: %s", d.Reason)
	default:
		c.registrations()
	}
	for _, broken := range c.calls(report.Breaks, report.Fails) {
		c.errorf("%s", broken)
	}
	c.declarations()
	for _, requirement := range e.notInstalled(ctx, &p) {
		c.warnf("python_dependencies entry '%s' is not installed", requirement)
	}
	c.findings()
	return c, nil
}

func (c *Checkup) errorf(format string, args ...any) {
	c.Errors = appendNew(c.Errors, fmt.Sprintf(format, args...))
}

func (c *Checkup) warnf(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !slices.Contains(c.Errors, message) {
		c.Warnings = appendNew(c.Warnings, message)
	}
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// registrations checks what a plugin that loaded has registered.
func (c *Checkup) registrations() {
	for _, hook := range c.Trial.Hooks {
		c.hookName(hook.Name, fmt.Sprintf("registered unknown hook '%s'", hook.Name))
		if hook.Legacy {
			c.errorf("hook callback '%s' for '%s' must accept **kwargs, as payloads gain fields (%s:%d)", hook.Function, hook.Name, hook.File, hook.Line)
		}
	}
	c.compare("hook", c.Plugin.ProvidesHooks, c.HookNames())
	c.compare("tool", c.Plugin.ProvidesTools, c.ToolNames())
	if len(c.Trial.Inconclusive) > 0 {
		c.warnf("the load is inconclusive, as %s; %s", c.Trial.Lacked(), Advice(c.Trial))
	}
}

// hookName checks a hook's name. Without a checkout, one that is like none of ours may be a later Hermes's.
func (c *Checkup) hookName(name, unknown string) {
	c.Trial.Warnings = slices.DeleteFunc(c.Trial.Warnings, func(w string) bool { return w == unknown }) // the runner says it too
	switch near, isNear := suggest.Nearest(name, c.hooks); {
	case slices.Contains(c.hooks, name):
	case isNear:
		c.errorf("%s; did you mean '%s'?", unknown, near)
	case c.onCheckout:
		c.errorf("%s", unknown)
	default:
		reason := unknown + "; a later Hermes may have it; " + Advice(c.Trial)
		c.warnf("%s", reason)
		if c.Verdict == Loaded {
			c.Verdict, c.Reason = Inconclusive, reason
		}
	}
}

func (c *Checkup) compare(what string, declared, registered []string) {
	for _, name := range declared {
		if !slices.Contains(registered, name) {
			c.warnf("%s '%s' is declared in provides_%ss but not registered", what, name, what)
		}
	}
	for _, name := range registered {
		if !slices.Contains(declared, name) {
			c.warnf("%s '%s' is registered but not declared in provides_%ss", what, name, what)
		}
	}
}

// declarations checks the manifest alone.
func (c *Checkup) declarations() {
	p := c.Plugin
	for _, field := range []string{"provides_hooks", "provides_tools"} {
		if _, isList := p.Fields[field].([]any); !isList && p.Fields[field] != nil {
			c.errorf("%s must be a list", field)
		}
	}
	hooks, _ := p.Fields["provides_hooks"].([]any)
	for _, hook := range hooks {
		if name, ok := hook.(string); !ok {
			c.errorf("provides_hooks entries must be strings")
		} else {
			c.hookName(name, fmt.Sprintf("unknown hook '%s' in provides_hooks", name))
		}
	}
	for _, warning := range p.Warnings {
		c.warnf("%s", warning)
	}
	if p.Fields["api_version"] != nil && p.APIVersion < 1 {
		c.warnf("api_version must be 1 or more")
	}
	for _, d := range p.RequiresPlugins {
		if d.VersionRange != "" {
			c.warnf("requires_plugins entry '%s' has the version_range '%s', which Hermes does not enforce", d.ID, d.VersionRange)
		}
	}
	requirements, _ := p.Fields["python_dependencies"].([]any)
	for _, item := range requirements {
		text, ok := pyyaml.Text(item)
		if r, err := requirement.Parse(text); ok && err != nil {
			c.warnf("python_dependencies entry '%s' is not a PEP 508 requirement: %v", text, err)
		} else if ok && !r.Bounded() {
			c.warnf("python_dependencies entry '%s' has no upper bound", text)
		}
	}
}

// findings adds what reading the source and watching the load have found.
func (c *Checkup) findings() {
	for _, f := range c.Findings {
		c.errorf("%s:%d: %s", f.File, f.Line, f.Message)
	}
	for _, note := range c.Notes() {
		c.warnf("%s", note)
	}
}

// listMissing prints each of its arguments that is no installed distribution.
const listMissing = `import importlib.metadata, sys
for name in sys.argv[1:]:
    if not any(importlib.metadata.distributions(name=name)):
        print(name)`

// notInstalled returns the plugin's requirements that the Python of its trial lacks. One
// with a marker may not apply here, and is left out.
func (e *Examiner) notInstalled(ctx context.Context, p *discover.Plugin) (missing []string) {
	byName := map[string]string{}
	args := []string{"-P", "-B", "-c", listMissing}
	for _, text := range p.PythonDependencies {
		if r, err := requirement.Parse(text); err == nil && r.Marker == "" {
			byName[r.Name], args = text, append(args, r.Name)
		}
	}
	if len(byName) == 0 || p.ExternalRuntime || goplugin.Is(p.Dir) {
		return nil
	}
	runner, failure := e.Host.Launch(ctx, p)
	if failure != nil {
		return nil // the trial has reported it
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(e.Host.Config.LoadTimeout, time.Minute))
	defer cancel()
	output, _ := exec.CommandContext(ctx, runner.Path, args...).Output() // so it has a Python that does not run
	for name := range strings.FieldsSeq(string(output)) {
		if requirement, ok := byName[name]; ok {
			missing = append(missing, requirement)
		}
	}
	return missing
}
