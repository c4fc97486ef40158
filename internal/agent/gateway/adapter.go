package gateway

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
)

const (
	firstBackOff, longestBackOff = 30 * time.Second, 5 * time.Minute
	// A lost connection is made again after a moment, but not more often than Hermes looks for one.
	moment, reconnectEvery = 200 * time.Millisecond, 10 * time.Second
	// slack is how much longer than its own limit the runner gets to answer.
	slack = 3 * time.Second
)

// outcome is what the runner says of a step. One with no Problem went well.
type outcome struct {
	Problem string
	Retry   bool
	// Stuck says that the process is of no more use.
	Stuck    bool
	Notes    []string
	Messages []message

	// Off is why the adapter is not enabled, and UsersVariable the name of its allow list.
	Off           string
	UsersVariable string `json:"users_variable"`
}

// adapter keeps one platform connected.
type adapter struct {
	*Options
	name, usersVariable string
	plugin              atomic.Pointer[host.Plugin]
	// dead says that the plugin has no working process.
	dead bool
	log  log

	conversations conversations
	// inHand has a token for each message that is being dealt with, and turns for each that the agent is working on.
	inHand, turns chan struct{}
	answering     sync.WaitGroup
	// replies takes a reply only while the adapter is connected.
	replies chan map[string]any
}

func newAdapter(opts *Options, name string, p *host.Plugin) *adapter {
	a := &adapter{
		Options: opts, name: name,
		inHand: make(chan struct{}, mostInHand), turns: make(chan struct{}, mostTurns), replies: make(chan map[string]any),
	}
	a.plugin.Store(p)
	return a
}

// backOff returns the pause after so many failures in a row.
func backOff(failures int) time.Duration {
	return min(firstBackOff<<min(failures-1, 10), longestBackOff)
}

// call runs a step in the plugin's process, which should take at most limit.
func (a *adapter) call(ctx context.Context, limit time.Duration, step string, kwargs map[string]any) (o outcome) {
	limit = max(limit, a.Settings.patience()) + slack
	if err := a.plugin.Load().CallRunner(ctx, limit, "gateway."+step, kwargs, &o); err != nil {
		return outcome{Problem: err.Error(), Retry: true, Stuck: ctx.Err() == nil}
	}
	for _, note := range o.Notes {
		a.note("%s", note)
	}
	return o
}

// inspect reports whether the adapter is to run. If not, it returns the reason, or has named a failure.
func (a *adapter) inspect(ctx context.Context) (on bool, off string) {
	// The first import of Hermes's gateway is slow, so the user's limit may be too short.
	o := a.call(ctx, usualConnect, "inspect", map[string]any{"name": a.name, "settings": a.Settings.values})
	if o.Problem != "" && ctx.Err() == nil {
		a.say("stopped: %s", o.Problem)
	}
	if o.Stuck {
		a.restart(ctx)
	}
	a.usersVariable = o.UsersVariable
	return o.Problem == "" && o.Off == "", o.Off
}

// run connects and reconnects until ctx ends or the adapter fails for good.
func (a *adapter) run(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		a.answering.Wait()
		a.conversations.closeAll(ctx)
	}()
	a.dead = a.plugin.Load().Failure != nil
	var lastReconnect time.Time
	for failures, again := 0, false; ; again = true {
		o := a.connect(ctx, again)
		var pause time.Duration
		if o.Problem == "" {
			a.say("connected")
			o, failures = a.serve(ctx), 0
			pause = max(moment, time.Until(lastReconnect.Add(reconnectEvery)).Round(time.Second))
			lastReconnect = time.Now().Add(pause)
		} else {
			failures++
			pause = backOff(failures)
		}
		switch {
		case ctx.Err() != nil:
		case o.Retry:
			a.say("%s; trying again in %s", o.Problem, pause)
		default:
			a.say("stopped: %s", o.Problem)
		}
		a.hangUp(ctx, o.Stuck)
		if !o.Retry {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

func (a *adapter) connect(ctx context.Context, again bool) outcome {
	if a.dead {
		if problem := a.restart(ctx); problem != "" {
			return outcome{Problem: problem, Retry: true}
		}
	}
	s := a.Settings
	return a.call(ctx, s.connect+slack, "connect", map[string]any{
		"name": a.name, "settings": s.values, "is_reconnect": again, "seconds": s.connect.Seconds(), "patience": s.patience().Seconds(),
	})
}

// serve takes messages and passes on replies, and returns what ended the connection.
func (a *adapter) serve(ctx context.Context) outcome {
	connected, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for {
			select {
			case reply := <-a.replies:
				a.call(ctx, 0, "reply", reply) // the next poll meets the same fault
			case <-connected.Done():
				return
			}
		}
	}()
	for {
		o := a.call(ctx, 0, "poll", nil)
		for _, m := range o.Messages {
			a.take(ctx, m)
		}
		if o.Problem != "" {
			return o
		}
	}
}

// hangUp disconnects, also after a signal. A process that is stuck is replaced at once, as others need its hooks and tools.
func (a *adapter) hangUp(ctx context.Context, stuck bool) {
	if !stuck && !a.dead {
		limit, calling := a.Settings.disconnect, ctx
		if ctx.Err() != nil {
			var cancel context.CancelFunc
			limit = min(limit, usualConnect)
			calling, cancel = context.WithTimeout(context.WithoutCancel(ctx), limit+moment)
			defer cancel()
		}
		stuck = a.call(calling, 2*limit, "disconnect", map[string]any{"seconds": limit.Seconds()}).Stuck
	}
	if stuck && ctx.Err() == nil {
		a.restart(ctx) // if that fails, so does the next connect, which says why
	}
}

// restart replaces the plugin's process, or says why it cannot.
func (a *adapter) restart(ctx context.Context) (problem string) {
	p, failure := a.Chat.Host.Restart(ctx, a.plugin.Load())
	a.plugin.Store(p)
	if a.dead = failure != nil; a.dead {
		return "its plugin no longer loads: " + failure.Summary()
	}
	return ""
}
