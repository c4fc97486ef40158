package validate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/agent/diagnose"
	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/hermes/contract"
	"github.com/hermes-compat/hermes-compat/internal/hermes/goplugin"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

const probeTimeout = 30 * time.Second

// probe gives the plugin a trial load, and compares what it registers with what it declares.
func (v *validation) probe(ctx context.Context, requirements []string) (loaded protocol.Loaded, err error) {
	const name = "capability probe"
	inGo := goplugin.Is(v.plugin.Dir)
	if !inGo && !v.has("__init__.py") {
		v.warn(v.layout.at(), Catalog, "there is no __init__.py, so the capability probe was skipped", "")
		v.conclude(name, "skipped (no __init__.py)")
		return loaded, nil
	}
	scratch, err := os.MkdirTemp("", "hermes-validate-")
	if err != nil {
		return loaded, err
	}
	defer os.RemoveAll(scratch)
	// As in the catalog, the user's settings and variables have no part in it, and an override needs no consent.
	config := &home.Config{LoadTimeout: probeTimeout, Entries: map[string]home.Entry{v.plugin.Key: {Capabilities: []string{"tools.override"}}}}
	opts := host.Options{Home: home.Home{Dir: scratch, Root: scratch}, Config: config, Launch: v.Launch}
	if v.InstallDeps && !inGo && len(requirements) > 0 {
		if v.plugin.ExternalRuntime {
			v.NotInstalled(errors.New("python_runtime is external"))
		} else if launch, err := v.install(ctx, filepath.Join(scratch, "venv"), requirements); err != nil {
			v.NotInstalled(err)
		} else {
			opts.Launch = launch
		}
	}
	loaded = host.TrialWith(ctx, opts, v.plugin, nil, func(p *host.Plugin) {
		if !inGo && slices.ContainsFunc(p.Extensions, func(e protocol.Extension) bool { return e.Point == "platform" }) {
			if err := p.CallRunner(ctx, probeTimeout, "catalog.trusted_platforms", nil, &v.trusted); err != nil {
				v.fail(v.layout.at(), "its platforms could not be read: %v", err)
			}
		}
	}).Loaded
	v.remarks(loaded)
	if unknown := diagnose.Unknown(loaded, v.plugin.Dir, v.Check.Moves); unknown != "" {
		v.warn(v.placeOr(loaded.Failure.File, loaded.Failure.Line), Catalog, "the probe is inconclusive: "+unknown, diagnose.Advice(loaded))
		v.Checks = append(v.Checks, Check{Name: name, Detail: "inconclusive: it stopped at a part of Hermes that this host does not know", Inconclusive: true})
		return loaded, nil
	}
	if f := loaded.Failure; f != nil {
		v.fail(v.placeOr(f.File, f.Line), "%s", failureText(f))
		v.conclude(name, "")
		return loaded, nil
	}
	passed := "the plugin loaded"
	if loaded.Against != "" {
		passed += " against the " + loaded.Against
	}
	v.conclude(name, passed)
	var tools []protocol.Callback
	for _, tool := range loaded.Tools {
		tools = append(tools, tool.Callback)
	}
	v.compare("tools", tools)
	v.compare("hooks", loaded.Hooks)
	v.compare("middleware", loaded.Middleware)
	v.narrowHooks(loaded.Hooks)
	return loaded, nil
}

// placeOr returns a place that the probe names, or the manifest if that is not in the plugin.
func (v *validation) placeOr(file string, line int) place {
	if !filepath.IsLocal(file) {
		return v.layout.at()
	}
	return place{file: file, line: line}
}

func failureText(f *protocol.Failure) string {
	text := strings.Trim(f.Class+": "+f.Message, ": ")
	switch {
	case f.Stage == "start":
		return "it could not be run: " + text
	case f.Stage == "build":
		return "build failed: " + text
	case f.Class == "": // such as "no register() function", or a timeout
		return text
	case f.Stage == "register":
		return "register() raised: " + text
	}
	return "import failed: " + text
}

// remarks passes on what the load refused, and where it differs from a real one.
func (v *validation) remarks(loaded protocol.Loaded) {
	at := v.layout.at()
	for _, warning := range loaded.Warnings {
		v.warn(at, Catalog, warning, "")
	}
	if len(loaded.Blocked) > 0 {
		v.warn(at, Catalog, "the probe blocked: "+strings.Join(loaded.Blocked, ", "), "")
	}
	if len(loaded.Inconclusive) > 0 && (loaded.Failure == nil || !loaded.Failure.Unknown) {
		v.warn(at, Catalog, "the probe is inconclusive, as "+loaded.Lacked(), diagnose.Advice(loaded))
	}
}

// names returns the items of a provides_ list by position, with "" for one that is no scalar.
func (v *validation) names(field string) (names []string) {
	items, _ := v.plugin.Fields[field].([]any)
	for _, item := range items {
		name, _ := pyyaml.Text(item)
		names = append(names, name)
	}
	return names
}

func (v *validation) compare(what string, registered []protocol.Callback) {
	field := "provides_" + what // the catalog does not read the older "hooks"
	declared := v.names(field)
	var seen []string
	for _, c := range registered {
		if !slices.Contains(declared, c.Name) && !slices.Contains(seen, c.Name) {
			v.fail(v.layout.at(field), "'%s' is registered but not declared in %s", c.Name, field)
		}
		seen = append(seen, c.Name)
	}
	for i, name := range declared {
		if name != "" && !slices.Contains(seen, name) {
			v.warn(v.layout.at(field, i), Catalog, fmt.Sprintf("'%s' is declared in %s but not registered", name, field), "")
		}
	}
	v.conclude("declared "+what, "all that is registered is in "+field)
}

// narrowHooks reports the callbacks without **kwargs that reading the source has missed.
func (v *validation) narrowHooks(hooks []protocol.Callback) {
	for _, hook := range hooks {
		at := v.placeOr(hook.File, hook.Line)
		known := func(f finding.Finding) bool {
			return f.Rule == contract.HookKwargs && f.File == at.file && f.Line == max(at.line, 1)
		}
		if hook.Legacy && !slices.ContainsFunc(v.Findings, known) {
			message := fmt.Sprintf("the callback %s of %s has no **kwargs, so it misses the fields that Hermes adds", hook.Function, hook.Name)
			f := v.warn(at, contract.HookKwargs, message, "add **kwargs")
			f.Old, f.Basis = hook.Function, "trial load"
		}
	}
}

// trustedInbound checks the platforms whose messages skip the list of allowed users, if there are any.
func (v *validation) trustedInbound() {
	for _, name := range v.trusted {
		if slices.Contains(strings.Fields(builtinPlatforms), strings.ToLower(name)) {
			v.fail(v.layout.at(), "Hermes ships the platform '%s', and refuses trusted_inbound for it", name)
		}
	}
	if len(v.trusted) > 0 {
		v.conclude("trusted inbound", "anyone who can send to "+strings.Join(v.trusted, " or ")+" reaches the agent, with no list of allowed users")
	}
}

func (v *validation) collisions(registered []protocol.Tool) {
	const field, message = "provides_tools", "'%s' is the name of a built-in tool"
	builtin, declared := strings.Fields(builtinTools), v.names(field)
	for i, name := range declared {
		if slices.Contains(builtin, name) {
			v.fail(v.layout.at(field, i), message, name)
		}
	}
	for _, tool := range registered {
		if slices.Contains(builtin, tool.Name) && !slices.Contains(declared, tool.Name) {
			v.fail(v.placeOr(tool.File, tool.Line), message, tool.Name)
		}
	}
	v.conclude("built-in tool collisions", "no tool has the name of a built-in one")
}
