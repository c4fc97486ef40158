package host

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// The kinds of thing that a conversation has one of its own of.
const (
	memoryProvider = "memory provider"
	contextEngine  = "context engine"
)

// loan is the memory provider or the context engine of one conversation.
type loan struct {
	host   *Host
	plugin *Plugin
	kind   string
	// session and toolCall change only under the lock of the host's loans. A tool's name and arguments complete toolCall.
	session  string
	toolCall protocol.Call
}

// loans are those of the open conversations.
type loans struct {
	mu   sync.Mutex
	open []*loan
	// said has the faults that the user has been told of.
	said sync.Map
	// memoryUsed says that a conversation has had the provider that the plugin registered when it was loaded.
	memoryUsed atomic.Bool
}

// lend opens a loan, and reports whether it is the only one of its kind.
func (h *Host) lend(p *Plugin, kind, session string) (l *loan, alone bool) {
	l = &loan{host: h, plugin: p, kind: kind, session: session}
	l.change(func() {
		alone = !slices.ContainsFunc(h.loans.open, func(other *loan) bool { return other.kind == kind })
		h.loans.open = append(h.loans.open, l)
	})
	return l, alone
}

func (l *loan) change(do func()) {
	l.host.loans.mu.Lock()
	defer l.host.loans.mu.Unlock()
	do()
}

func (l *loan) giveBack() {
	all := &l.host.loans
	l.change(func() { all.open = slices.DeleteFunc(all.open, func(other *loan) bool { return other == l }) })
}

// toolCall returns the call that runs a tool of a session's provider or engine.
// A call from no session, such as a plugin's, is served while only one conversation is open.
func (all *loans) toolCall(kind string, session any) (call protocol.Call, ok bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	found := 0
	for _, l := range all.open {
		if l.kind == kind && (session == nil || session == l.session) {
			call, found = l.toolCall, found+1
		}
	}
	return call, found == 1
}

// warnOnce is warn for a fault that may recur at every turn. Only the first on a subject is told.
func (h *Host) warnOnce(p *Plugin, subject, format string, args ...any) {
	if _, said := h.loans.said.LoadOrStore([2]string{p.Key, subject}, true); !said {
		h.warn(p, format, args...)
	}
}

// failed names the failure of a method of a provider or an engine.
func (h *Host) failed(p *Plugin, kind, method string, err error) {
	h.warnOnce(p, kind+method, "its %s's %s failed: %v", kind, method, err)
}

// addTools offers the tools of a provider or an engine. A name that its plugin has registered as a tool stays that tool.
func (l *loan) addTools(schemas []protocol.Tool) {
	h := l.host
	for _, schema := range schemas {
		h.mu.Lock()
		other := h.tools[schema.Name]
		if other == nil && schema.Name != "" {
			h.tools[schema.Name] = &tool{Tool: schema, plugin: l.plugin, lentBy: l.kind}
		}
		h.mu.Unlock()
		if schema.Name == "" {
			h.warnOnce(l.plugin, "tool", "a tool of its %s is refused: it has no name", l.kind)
		} else if other != nil && other.plugin != l.plugin {
			h.warnOnce(l.plugin, "tool "+schema.Name, "the tool %q is refused: %s has one of that name", schema.Name, other.plugin.Key)
		}
	}
}

// watch has a plugin in Python tell of the failures that it only logs, and of a server that refuses all that it asks.
func (l *loan) watch(ctx context.Context) {
	if l.plugin.Against != "" {
		// A process that cannot do this fails the next call too, which says so.
		_ = l.plugin.CallRunner(ctx, l.host.opts.Config.HookTimeout, "troubles.watch", Payload{"kind": l.kind}, nil)
	}
}

// close ends a loan that has been watched.
func (l *loan) close(ctx context.Context) {
	if l.plugin.Against != "" {
		_ = l.plugin.CallRunner(ctx, syncGrace, "troubles.conclude", nil, nil) // as in watch
	}
	l.giveBack()
}
