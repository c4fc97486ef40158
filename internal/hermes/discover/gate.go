package discover

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// State says whether Hermes tries to load a plugin.
type State string

// The states.
const (
	Enabled      State = "enabled"
	Deferred     State = "deferred" // a bundled platform, loaded on first use
	Disabled     State = "disabled"
	NotEnabled   State = "not enabled"
	NotSelected  State = "not selected" // an exclusive plugin that its category does not name
	Replaced     State = "replaced"     // another plugin has its key
	Incompatible State = "incompatible" // by requires_hermes
	Invalid      State = "invalid"      // see Plugin.Err
)

// IsEnabled reports whether Hermes would run the plugin. One that was not found in a home is not enabled.
func (p *Plugin) IsEnabled() bool { return p.State == Enabled || p.State == Deferred }

// decide gives each plugin its state, and puts the enabled ones in order.
func (s *search) decide() {
	s.selectMemory()
	s.replace()
	for _, p := range s.Plugins {
		if p.State == "" {
			p.State, p.Reason = s.gate(p)
		}
		if p.State == Enabled {
			s.Order = append(s.Order, p)
		}
		for _, v := range p.RequiresEnv {
			if s.getenv(v.Name) == "" {
				p.MissingEnv = append(p.MissingEnv, v.Name)
			}
		}
		p.Notes = append(p.Notes, settingFaults(p, s.Config.Entries[p.Key].Settings)...)
	}
	if s.Memory != nil && s.Memory.State != Enabled {
		s.Memory = nil
	}
	s.order()
	s.checkEnabledList()
}

// selectMemory takes the first provider of the name, unlike the general loader.
func (s *search) selectMemory() {
	name := s.Config.MemoryProvider
	if name == "" {
		return
	}
	var names []string
	for _, p := range s.Plugins {
		if p.MemoryName == name || filepath.Base(p.Dir) == name && p.isGoModule() {
			s.Memory, p.MemoryName = p, name
			if p.Package == nil {
				p.Kind = Exclusive // the loader of providers goes by the folder, whatever kind is declared
			}
			return
		}
		names = append(names, p.MemoryName)
	}
	if !s.bundled {
		return // it may be one that comes with Hermes
	}
	unless := ", unless it is a package: Hermes's Python environment was not found"
	if s.complete {
		unless = ""
	}
	s.warn(fmt.Sprintf("memory.provider is %q, and no provider's folder has that name%s, so Hermes runs without it%s", name, hint(name, names), unless))
}

// isGoModule reports whether p is a plugin in Go, whose source has no marker of a provider to search for.
func (p *Plugin) isGoModule() bool {
	return p.Package == nil && p.Err == nil && disk.IsFile(p.Dir, "go.mod") && !disk.IsFile(p.Dir, "__init__.py")
}

// replace leaves one plugin for each key, as a rule the one that was found last.
func (s *search) replace() {
	holders := map[string]*Plugin{}
	for _, p := range s.Plugins {
		if p.Err != nil || p == s.Memory {
			continue // the first is dropped before keys are compared; the second is loaded by folder
		}
		winner, loser := p, holders[p.Key]
		if loser != nil && s.latest && keepsKey(loser, p) {
			winner, loser = loser, winner
		}
		holders[p.Key] = winner
		if loser != nil {
			loser.State, loser.Reason = Replaced, fmt.Sprintf("the %s plugin in %s has the same key", winner.Source, winner.Dir)
		}
	}
}

// keepsKey holds the exceptions that later releases make for the earlier plugin.
func keepsKey(earlier, later *Plugin) bool {
	if later.Source == EntryPoint {
		return earlier.Source != EntryPoint
	}
	return earlier.Source == Bundled && later.Source != Bundled && filepath.Base(earlier.Dir) != filepath.Base(later.Dir)
}

func (s *search) gate(p *Plugin) (State, string) {
	switch {
	case p.Err != nil && p != s.Memory:
		return Invalid, fmt.Sprintf("%s: %v", filepath.Base(p.File), p.Err)
	case s.isOn("HERMES_SAFE_MODE"):
		return Disabled, "HERMES_SAFE_MODE is on"
	case slices.ContainsFunc(s.Config.Disabled, p.goesBy):
		return Disabled, "disabled via config"
	case p == s.Memory:
	case p.Kind == Exclusive && slices.ContainsFunc(s.Config.Enabled, p.goesBy):
		selection := "select it with its category's provider setting"
		if p.MemoryName != "" {
			selection = "set memory.provider to " + p.MemoryName
		}
		return NotSelected, "Hermes skips it as an exclusive plugin, though plugins.enabled names it; " +
			selection + " in config.yaml, or put 'kind: standalone' in its plugin.yaml"
	case p.Kind == Exclusive:
		return NotSelected, "exclusive plugin — activate via <category>.provider config"
	case p.Kind == ModelProvider && p.Source != EntryPoint: // being installed by pip is never enough
	case p.Kind == Backend && p.Source == Bundled:
	case p.Kind == Platform && p.Source == Bundled:
		return Deferred, "loaded on first use"
	case !slices.ContainsFunc(s.Config.Enabled, p.goesBy):
		return NotEnabled, "not enabled in config"
	}
	if s.latest && !Satisfies(p.RequiresHermes, s.version) {
		return Incompatible, fmt.Sprintf("requires hermes %s, running %s", p.RequiresHermes, s.version)
	}
	return Enabled, ""
}

// goesBy reports whether a list entry or a dependency means p.
func (p *Plugin) goesBy(id string) bool { return id == p.Key || id == p.Name }

// order sorts s.Order: dependencies first, ties by key. With a cycle it is by key alone.
func (s *search) order() {
	slices.SortStableFunc(s.Order, func(a, b *Plugin) int { return cmp.Compare(a.Key, b.Key) })
	needs := map[*Plugin][]*Plugin{}
	for _, p := range s.Order {
		for _, d := range p.RequiresPlugins {
			i := slices.IndexFunc(s.Order, func(q *Plugin) bool { return q.Key == d.ID })
			if i < 0 {
				i = slices.IndexFunc(s.Order, func(q *Plugin) bool { return q.Name == d.ID })
			}
			if i < 0 {
				p.Notes = append(p.Notes, fmt.Sprintf("it requires the plugin %q, which is not installed and enabled", d.ID))
			} else if s.Order[i] != p {
				needs[p] = append(needs[p], s.Order[i])
			}
		}
	}
	var sorted []*Plugin
	placed := map[*Plugin]bool{}
	for len(sorted) < len(s.Order) {
		i := slices.IndexFunc(s.Order, func(p *Plugin) bool {
			return !placed[p] && !slices.ContainsFunc(needs[p], func(q *Plugin) bool { return !placed[q] })
		})
		if i < 0 {
			s.warn("requires_plugins forms a cycle, so plugins load in alphabetical order")
			return
		}
		placed[s.Order[i]] = true
		sorted = append(sorted, s.Order[i])
	}
	s.Order = sorted
}

// checkEnabledList points out the entries of plugins.enabled that enable nothing.
func (s *search) checkEnabledList() {
	var keys []string
	for _, p := range s.Plugins {
		keys = append(keys, p.Key)
	}
	for _, id := range s.Config.Enabled {
		if slices.ContainsFunc(s.Plugins, func(p *Plugin) bool { return p.goesBy(id) }) {
			continue
		}
		near := hint(id, keys)
		if i := slices.IndexFunc(s.Plugins, func(p *Plugin) bool { return filepath.Base(p.Dir) == id }); i >= 0 {
			near = fmt.Sprintf(" (the plugin in that folder goes by %q)", keys[i])
		}
		if near != "" || s.complete {
			s.warn(fmt.Sprintf("plugins.enabled has %q, which is no installed plugin%s", id, near))
		}
	}
}
