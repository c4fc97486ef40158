// Package gateway runs the platform adapters of a host's plugins, and answers their messages with the agent.
// Each adapter has a process, a goroutine and limits of its own, so that none can stop or starve another.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/agent/chat"
	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
)

var (
	// ErrNoAdapter says that there was nothing to run.
	ErrNoAdapter = errors.New("no platform adapter is enabled")
	// ErrAllFailed says that every adapter has failed for good.
	ErrAllFailed = errors.New("no adapter is left running")
)

// Options says what a gateway runs on.
type Options struct {
	// Chat is what every conversation starts from. Its host has the enabled plugins loaded.
	Chat chat.Options
	// NoModel, if set, is why Chat has no model. Run returns it in place of connecting an adapter.
	NoModel  error
	Settings *Settings
	// Found has the platforms that come with Hermes, which are loaded if the user has set them up.
	Found *discover.Inventory
	// Say prints a line. It is called from many goroutines.
	Say func(format string, args ...any)
}

// Run serves the enabled adapters until ctx ends, or none is left.
func Run(ctx context.Context, opts Options) error {
	platforms := opts.platforms(ctx)
	var (
		running sync.WaitGroup
		mu      sync.Mutex
		wanted  bool
		off     []string
	)
	for plugin, names := range platforms {
		running.Go(func() {
			var enabled []*adapter
			for _, name := range names {
				a := newAdapter(&opts, name, plugin)
				on, why := a.inspect(ctx)
				if plugin = a.plugin.Load(); on {
					enabled = append(enabled, a)
				}
				mu.Lock()
				if why == "" {
					wanted = true
				} else {
					off = append(off, name)
					a.say("off: %s", why)
				}
				mu.Unlock()
			}
			if opts.NoModel != nil {
				return
			}
			// The first runs beside the plugin's tools, which may use it.
			for i, a := range enabled {
				if a.plugin.Store(plugin); i > 0 {
					a.plugin.Store(opts.Chat.Host.Again(ctx, plugin))
				}
				running.Go(func() { a.run(ctx) })
			}
		})
	}
	running.Wait()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !wanted && len(off) > 0:
		return fmt.Errorf("%w; set one up as said above, or put this in %s:\n  platforms:\n    %s:\n      enabled: true",
			ErrNoAdapter, opts.Settings.file, slices.Min(off))
	case !wanted:
		return fmt.Errorf("%w; %s", ErrNoAdapter, opts.advice())
	case opts.NoModel != nil:
		return opts.NoModel
	}
	return ErrAllFailed
}

// platforms returns the names of each plugin's platforms. Of two with one name the later counts, as in Hermes.
func (opts *Options) platforms(ctx context.Context) map[*host.Plugin][]string {
	owners := map[string]*host.Plugin{}
	for _, p := range opts.Chat.Host.Plugins() {
		for _, name := range platformsOf(p) {
			if p.Against == "" {
				opts.Say("%s: not run: only an adapter in Python can be", name)
			} else {
				owners[name] = p
			}
		}
	}
	for _, found := range opts.Found.Plugins {
		if found.State != discover.Deferred || !opts.Settings.setsUp(found) || owners[bundledName(found)] != nil {
			continue
		}
		p := opts.Chat.Host.Load(ctx, found)
		if p.Failure != nil {
			opts.Say("%s failed to load: %s", p.Key, p.Failure.Summary())
		}
		for _, name := range platformsOf(p) {
			if owners[name] == nil {
				owners[name] = p
			}
		}
	}
	for _, name := range opts.Settings.enabled() {
		if owners[name] == nil {
			opts.Say("%s: config.yaml enables it, but no plugin that is loaded has this platform", name)
		}
	}
	platforms := map[*host.Plugin][]string{}
	for _, name := range slices.Sorted(maps.Keys(owners)) {
		platforms[owners[name]] = append(platforms[owners[name]], name)
	}
	return platforms
}

func platformsOf(p *host.Plugin) (names []string) {
	for _, e := range p.Extensions {
		if e.Point == "platform" {
			names = append(names, e.Name)
		}
	}
	return names
}

// advice says how to get an adapter when no plugin has registered one.
func (opts *Options) advice() string {
	var idle []string
	for _, p := range opts.Found.Plugins {
		if p.Kind == discover.Platform && (p.State == discover.NotEnabled || p.State == discover.Disabled) {
			idle = append(idle, p.Key)
		}
	}
	switch {
	case slices.ContainsFunc(opts.Chat.Host.Plugins(), func(p *host.Plugin) bool { return p.Kind == discover.Platform && p.Failure != nil }):
		return "repair the plugin that failed to load"
	case len(idle) > 0:
		return "run 'hermes plugins enable NAME' for one of: " + strings.Join(idle, ", ")
	}
	return "copy a platform plugin, such as examples/mailbox of hermes-compat, to " + opts.Settings.plugins +
		" and run 'hermes plugins enable NAME'"
}
