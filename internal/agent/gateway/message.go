package gateway

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/hermes-compat/hermes-compat/internal/agent/chat"
	"github.com/hermes-compat/hermes-compat/internal/agent/host"
)

// The limits for one adapter. The runner lets fewer messages wait than mostInHand, so only a restart reaches that.
const (
	mostInHand = 1024
	mostTurns  = 8
)

// message is what an adapter has received: a message, or else a PlatformEvent.
type message struct {
	ID, Conversation, Chat, Thread, Sender, Text string
	Attachments                                  []string
	// Internal says that the adapter made the message up itself.
	Internal, Allowed bool
	// Event has the fields of Hermes's MessageEvent.
	Event         json.RawMessage
	PlatformEvent host.Payload `json:"platform_event"`
}

// take deals with a message in the background.
func (a *adapter) take(ctx context.Context, m message) {
	select {
	case a.inHand <- struct{}{}:
	default:
		a.note("messages are being dropped: they come faster than they are answered")
		a.call(ctx, 0, "reply", m.reply(""))
		return
	}
	a.answering.Go(func() {
		defer func() { <-a.inHand }()
		text := a.mask(a.answer(ctx, m))
		if m.ID != "" {
			select {
			case a.replies <- m.reply(text):
			case <-ctx.Done():
			}
		}
	})
}

func (m message) reply(text string) map[string]any {
	return map[string]any{"ticket": m.ID, "chat": m.Chat, "thread": m.Thread, "text": text}
}

// answer returns the reply to a message, or "" for none.
func (a *adapter) answer(ctx context.Context, m message) string {
	select {
	case a.turns <- struct{}{}:
		defer func() { <-a.turns }()
	case <-ctx.Done():
		return ""
	}
	if m.ID == "" {
		a.Chat.Host.Hook(ctx, "gateway_platform_event", m.PlatformEvent)
		return ""
	}
	text, skip := a.beforeDispatch(ctx, m)
	if skip {
		return ""
	}
	if !m.Allowed {
		a.note("refused a message from %q; to let them in, add that to %s in the home's .env", m.Sender, a.usersVariable)
		return ""
	}
	for _, attachment := range m.Attachments {
		text += "\n[attached: " + attachment + "]"
	}

	c := a.conversations.acquire(m.Conversation)
	defer a.conversations.release(ctx, c)
	if c.session == nil {
		opts := a.Chat
		opts.Platform, opts.Sender = a.name, m.Sender
		c.session = chat.Start(ctx, opts)
	}
	reply, err := c.session.Answer(ctx, text)
	switch {
	case err == nil || ctx.Err() != nil:
		return reply
	case errors.Is(err, chat.ErrNoCommand):
		return err.Error()
	}
	a.note("a message from %q got no answer: %v", m.Sender, err)
	return "Sorry, I could not answer that. Try again, or start over with /new."
}

// beforeDispatch runs the hook that sees every user's message, even an unknown one's. It may drop or rewrite it.
func (a *adapter) beforeDispatch(ctx context.Context, m message) (text string, skip bool) {
	if m.Internal {
		return m.Text, false
	}
	for _, answer := range a.Chat.Host.Hook(ctx, "pre_gateway_dispatch", host.Payload{"event": m.Event, "platform": a.name, "authorized": m.Allowed}) {
		switch action, _ := host.Field[string](answer, "action"); action {
		case "skip":
			return "", true
		case "rewrite":
			if text, ok := host.Field[string](answer, "text"); ok {
				return text, false
			}
			return m.Text, false
		case "allow":
			return m.Text, false
		}
	}
	return m.Text, false
}
