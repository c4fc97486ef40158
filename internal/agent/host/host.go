// Package host runs plugins, each in a child process, and drives what they
// register. A plugin that crashes, hangs or prints cannot stop the others.
package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// Launcher returns the command that serves a plugin, not yet started, or why there is none.
// The host sets the command's working directory and adds to its environment.
type Launcher func(ctx context.Context, plugin *discover.Plugin) (*exec.Cmd, *protocol.Failure)

// Options says where and how plugins run.
type Options struct {
	Home   home.Home
	Config *home.Config
	Launch Launcher
	// Warn, if set, is told of each fault that a plugin causes after loading. It may be called from any goroutine.
	Warn func(plugin, message string)
	// Complete, if set, serves a plugin's own model calls.
	Complete func(context.Context, protocol.Completion) (protocol.Completed, error)
	// SetConfig, if set, stores a setting that a plugin has changed, by its dotted name.
	SetConfig func(plugin, name string, value any) error
}

// Plugin is a plugin that the host has tried to load. If that failed, it has a Failure and no registrations.
// Its Warnings are those of the load; the manifest's are in Plugin.Warnings.
type Plugin struct {
	*discover.Plugin
	protocol.Loaded

	process *process
	state   *state
	secrets *secrets
}

// Output returns the end of what the plugin has printed.
func (p *Plugin) Output() string {
	if p.process == nil {
		return ""
	}
	return p.secrets.all.Mask(p.process.output.String())
}

// CallRunner calls "module.function" of the Python runner in the plugin's process, and decodes
// its answer into result, unless that is nil. A limit of 0 is none.
func (p *Plugin) CallRunner(ctx context.Context, limit time.Duration, function string, kwargs map[string]any, result any) error {
	answer, err := p.process.call(ctx, limit, protocol.MethodCall, protocol.Call{Function: function, Kwargs: kwargs})
	if err != nil || result == nil || len(answer) == 0 {
		return err
	}
	return json.Unmarshal(answer, result)
}

// Host is a set of running plugins. It is safe for concurrent use.
type Host struct {
	opts Options
	// trial is zero, except in a trial load.
	trial   trial
	secrets secrets
	// env has the variables of the home's .env, or the placeholders that stand for them.
	env []string

	mu       sync.Mutex
	plugins  []*Plugin
	tools    map[string]*tool
	injected []protocol.Message
	resting  map[restingKey]time.Time

	events     *bus
	loans      loans
	dispatches atomic.Int32
}

// New returns a host with no plugins. Close it when done.
func New(opts Options) *Host {
	h := &Host{opts: opts, secrets: findSecrets(opts), env: homeEnv(opts.Home), tools: map[string]*tool{}, resting: map[restingKey]time.Time{}}
	h.events = newBus(h)
	return h
}

// LoadAll loads what a home enables, in order, but its memory provider last.
func (h *Host) LoadAll(ctx context.Context, found *discover.Inventory) {
	for _, plugin := range found.Order {
		if plugin != found.Memory {
			h.Load(ctx, plugin)
		}
	}
	if found.Memory != nil {
		h.Load(ctx, found.Memory)
	}
}

// Load starts a plugin and takes its registrations.
func (h *Host) Load(ctx context.Context, found *discover.Plugin) *Plugin {
	return h.load(ctx, found, found.Dir)
}

// load imports the plugin from dir, which is its folder or a copy.
func (h *Host) load(ctx context.Context, found *discover.Plugin, dir string) *Plugin {
	p := &Plugin{Plugin: found, state: newState(h.opts.Home.Dir, found.Key), secrets: &h.secrets}
	if !found.Portable { // a plugin.json has no code
		p.Loaded = h.start(ctx, p, dir)
	}
	if p.Failure != nil {
		// What it registered before failing is undone.
		p.Loaded = protocol.Loaded{Failure: p.Failure, Against: p.Against, Inconclusive: p.Inconclusive, Blocked: p.Blocked, Warnings: p.Warnings, Ran: p.Ran}
		if p.process != nil {
			p.process.stop(false)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, t := range p.Tools {
		if err := h.addTool(p, t); err != nil {
			p.Warnings = append(p.Warnings, err.Error())
		}
	}
	h.secrets.maskLoad(&p.Loaded)
	h.plugins = append(h.plugins, p)
	return p
}

func (h *Host) start(ctx context.Context, p *Plugin, dir string) (loaded protocol.Loaded) {
	failed := func(stage string, err error) protocol.Loaded {
		return protocol.Loaded{Failure: &protocol.Failure{Stage: stage, Message: err.Error(), Detail: p.Output()}}
	}
	cmd, failure := h.opts.Launch(ctx, p.Plugin)
	if failure != nil {
		return protocol.Loaded{Failure: failure}
	}
	cmd.Dir = h.trial.folder
	inherited := cmd.Environ()
	if h.trial.clean {
		inherited = slices.DeleteFunc(inherited, unneeded)
	}
	cmd.Env = slices.Concat(h.env, inherited, slices.DeleteFunc(slices.Clone(h.env), yieldsToShell), []string{"HERMES_HOME=" + h.opts.Home.Dir}, h.trial.env)
	var err error
	if p.process, err = startProcess(cmd, h.trial.start, &h.secrets, h.server(p)); err != nil {
		return failed("start", err)
	}

	answer, err := p.process.call(ctx, h.opts.Config.LoadTimeout, protocol.MethodLoad, h.request(p, dir))
	if errors.Is(err, errTimeout) {
		err = fmt.Errorf("load %w", err)
	}
	if err != nil {
		p.process.stop(false) // so that its last words have arrived
		return failed("import", err)
	}
	if err := json.Unmarshal(answer, &loaded); err != nil {
		return failed("register", fmt.Errorf("its answer does not follow the protocol: %w", err))
	}
	if loaded.Protocol != protocol.Version {
		return failed("register", fmt.Errorf("it speaks version %d of the protocol, and this host version %d", loaded.Protocol, protocol.Version))
	}
	return loaded
}

// homeEnv returns the variables of a home's .env.
func homeEnv(h home.Home) (env []string) {
	values, _ := h.Env() // discovery has reported a .env that cannot be read
	for name, value := range values {
		env = append(env, name+"="+value)
	}
	return env
}

func (h *Host) request(p *Plugin, dir string) protocol.Load {
	entry := h.opts.Config.Entries[p.Key]
	request := protocol.Load{
		Protocol: protocol.Version, Key: p.Key, Name: p.Name, Kind: string(p.Kind), Source: string(p.Source),
		Manifest: jsonSafe(p.Fields), Dir: dir, Module: p.Module(), Memory: p.MemoryName != "" && p.Kind == discover.Exclusive,
		Profile: h.opts.Home.Profile, Home: h.opts.Home.Dir, DataDir: p.state.dir,
		Settings: jsonSafe(entry.Settings), Capabilities: append([]string{}, entry.Capabilities...), Trial: h.trial.folder, Watch: h.trial.watch,
	}
	request.Untimed = h.opts.Config.LoadTimeout == 0
	if h.trial.clean {
		request.Settings = map[string]any{}
	}
	if pkg := p.Package; pkg != nil {
		if request.EntryPoint = pkg.Module; pkg.Attribute != "" {
			request.EntryPoint += ":" + pkg.Attribute
		}
	}
	return request
}

// jsonSafe leaves out what YAML can say and JSON cannot, such as NaN, and keeps 1.0 from arriving as an integer.
func jsonSafe(fields map[string]any) map[string]any {
	safe := make(map[string]any, len(fields))
	for key, value := range fields {
		if _, err := json.Marshal(value); err == nil {
			safe[key] = pyyaml.SpellFloats(value, func(text string) any { return json.Number(text) })
		}
	}
	return safe
}

// Plugins returns every plugin that was tried, in order.
func (h *Host) Plugins() []*Plugin {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.plugins)
}

// Injected returns, and forgets, the messages that plugins have queued for the conversation.
func (h *Host) Injected() []protocol.Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	messages := h.injected
	h.injected = nil
	return messages
}

func (h *Host) warn(p *Plugin, format string, args ...any) {
	if h.opts.Warn != nil {
		h.opts.Warn(p.Key, h.secrets.all.Mask(fmt.Sprintf(format, args...)))
	}
}

// Close delivers pending events, then ends every plugin and whatever it started.
func (h *Host) Close() {
	h.events.close()
	var stopping sync.WaitGroup
	for _, p := range h.Plugins() {
		if p.process != nil {
			stopping.Go(func() { p.process.stop(p.Failure == nil) })
		}
	}
	stopping.Wait()
}
