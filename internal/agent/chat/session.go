// Package chat is the agent loop: a conversation with an OpenAI-compatible model, which calls the
// tools of a host's plugins and passes their hooks.
package chat

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// terminal is Hermes's word for the platform of a chat.
const terminal = "cli"

const (
	// mostFollowUps bounds the turns that injected messages start in a row, as each may inject another.
	mostFollowUps = 8
	// idleCheck is how often a waiting session looks for injected messages.
	idleCheck = 250 * time.Millisecond
	// farewellTimeout bounds each step of the way out.
	farewellTimeout = 15 * time.Second
	longestLine     = 1 << 20
)

// ErrStopped marks an input that a plugin or the turn limit kept from its answer.
var ErrStopped = errors.New("stopped")

// Options says what a session runs on.
type Options struct {
	// Host has its plugins loaded.
	Host    *host.Host
	Model   *Model
	Console *Console
	Profile string
	// HookTimeout bounds the rendering of a prompt section.
	HookTimeout time.Duration
	// Platform and Sender say where the conversation takes place and with whom. Both are "" in a terminal.
	Platform, Sender string
	// ID is the session's id until /new. If it is "", one is made.
	ID string
}

// Session is one conversation. It is not safe for concurrent use, but several may share their Options.
type Session struct {
	host        *host.Host
	model       *Model
	console     *Console
	profile     string
	hookTimeout time.Duration
	memory      *host.Memory
	engine      *host.Engine
	skills      []protocol.Skill

	platform, sender string

	id, prompt string
	history    []object
	turns      int
	quit       bool
	// counted is the server's count of the tokens in the last request, or 0 if the history has been replaced since.
	counted int
}

// Start begins a session. Close it before its host.
func Start(ctx context.Context, opts Options) *Session {
	s := &Session{host: opts.Host, model: opts.Model, console: opts.Console, profile: opts.Profile, hookTimeout: opts.HookTimeout}
	s.platform, s.sender = cmp.Or(opts.Platform, terminal), opts.Sender
	id := cmp.Or(opts.ID, NewID())
	origin := host.Payload{"platform": s.platform}
	if s.sender != "" {
		origin["user_id"] = s.sender
	}
	s.memory = s.host.StartMemory(ctx, id, origin)
	m := s.model
	s.engine = s.host.StartEngine(ctx, m.Engine, id, s.platform, host.Payload{
		"model": m.Name, "context_length": m.ContextLength, "base_url": m.BaseURL, "api_key": m.key.value, "provider": m.profile.Name, "api_mode": chatCompletions,
	})
	s.skills = s.host.OfferSkills()
	s.begin(ctx, id)
	return s
}

// NewID returns an id for a session.
func NewID() string {
	return time.Now().Format("20060102_150405_") + strings.ToLower(rand.Text()[:6])
}

func (s *Session) begin(ctx context.Context, id string) {
	s.id, s.history, s.turns, s.counted = id, []object{}, 0, 0
	s.prompt = s.systemPrompt(ctx)
	s.host.Hook(ctx, "on_session_start", s.facts())
}

func (s *Session) reset(ctx context.Context) {
	id := NewID()
	change := host.Payload{"platform": s.platform, "reason": "new_session", "old_session_id": s.id, "new_session_id": id}
	s.memory.Reset(ctx, s.history, id)
	s.engine.Reset(ctx, s.history, id)
	s.host.Hook(ctx, "on_session_finalize", change.With(host.Payload{"session_id": s.id}))
	s.host.Hook(ctx, "on_session_reset", change.With(host.Payload{"session_id": id}))
	s.begin(ctx, id)
}

// Close ends the session, even if ctx has ended.
func (s *Session) Close(ctx context.Context) {
	s.memory.End(context.WithoutCancel(ctx), s.history) // these have limits of their own
	s.engine.End(context.WithoutCancel(ctx), s.history)
	ctx, cancel := farewell(ctx)
	defer cancel()
	s.host.Hook(ctx, "on_session_finalize", host.Payload{"session_id": s.id, "platform": s.platform, "reason": "shutdown"})
}

// farewell returns a context for the hooks that must run after an interrupt.
func farewell(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), farewellTimeout)
}

func (s *Session) facts() host.Payload {
	return host.Payload{"session_id": s.id, "model": s.model.Name, "platform": s.platform}
}

// ID returns the id that plugins know the session by.
func (s *Session) ID() string { return s.id }

// Answer returns the reply to a message, or what a slash command says. The model's secrets are hidden in it.
func (s *Session) Answer(ctx context.Context, input string) (reply string, err error) {
	input = strings.TrimSpace(input)
	if name, args, ok := parseCommand(input); ok {
		reply, err = s.command(ctx, name, args)
	} else if input != "" {
		reply, err = s.converse(ctx, input)
	}
	return s.model.Secrets.Mask(reply), err
}

// show prints a reply, unless there is an error in its place.
func (s *Session) show(reply string, err error) error {
	if err != nil {
		return err
	}
	return s.console.Print(reply)
}

// Handle prints the answer to an input, and then answers what plugins have injected.
func (s *Session) Handle(ctx context.Context, input string) error {
	if err := s.show(s.Answer(ctx, input)); err != nil || s.quit {
		return err
	}
	return s.followUp(ctx, s.host.Injected())
}

// followUp gives injected messages a turn of their own. They never run a slash command.
func (s *Session) followUp(ctx context.Context, injected []protocol.Message) error {
	for turns := 0; len(injected) > 0; turns, injected = turns+1, s.host.Injected() {
		if turns == mostFollowUps {
			return fmt.Errorf("%w: plugins injected messages for %d turns in a row", ErrStopped, turns)
		}
		texts := make([]string, len(injected))
		for i, message := range injected {
			if texts[i] = message.Content; message.Role != "user" {
				texts[i] = "[" + message.Role + "] " + message.Content
			}
		}
		if err := s.show(s.converse(ctx, paragraphs(texts))); err != nil {
			return err
		}
	}
	return nil
}

// Interact handles each line of input until that ends, or /quit, or ctx. A person
// is told of an error and may go on; input from a file or pipe stops at the first.
func (s *Session) Interact(ctx context.Context, input io.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// A read cannot be interrupted, so it has a goroutine, which may outlive the session.
	scanner, lines := bufio.NewScanner(input), make(chan string)
	scanner.Buffer(nil, longestLine)
	go func() {
		defer close(lines)
		for scanner.Scan() {
			select {
			case lines <- scanner.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
	idle := time.NewTicker(idleCheck)
	defer idle.Stop()

	const prompt = "> "
	defer s.console.cue("\n") // Ctrl-C and Ctrl-D leave the line open
	s.console.Progress(s.model.Name + "; /help lists the commands")
	s.console.cue(prompt)
	for !s.quit {
		var err error
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case line, open := <-lines:
			if !open {
				return readError(scanner.Err())
			}
			err = s.Handle(ctx, line)
		case <-idle.C:
			injected := s.host.Injected()
			if len(injected) == 0 {
				continue
			}
			err = s.followUp(ctx, injected)
		}
		if err != nil && (!s.console.Interactive || ctx.Err() != nil) {
			return err
		}
		if err != nil {
			s.console.Note("%v", err)
		}
		if !s.quit {
			s.console.cue(prompt)
		}
	}
	return nil
}

func readError(err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("a line of the input is longer than %d MiB", longestLine>>20)
	}
	return err
}
