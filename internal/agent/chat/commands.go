package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// ErrNoCommand marks a slash command that does not exist.
var ErrNoCommand = errors.New("there is no command")

// registration is a callback and the plugin that has it.
type registration struct {
	protocol.Callback
	plugin *host.Plugin
}

// registered returns the callbacks of one kind by name, and equal names in load order.
func (s *Session) registered(kind func(*host.Plugin) []protocol.Callback) (all []registration) {
	for _, p := range s.host.Plugins() {
		for _, callback := range kind(p) {
			all = append(all, registration{callback, p})
		}
	}
	slices.SortStableFunc(all, func(a, b registration) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// parseCommand splits "/name arguments". A line that starts with a path, such as /usr/bin, is no command.
func parseCommand(line string) (name, args string, ok bool) {
	name, ok = strings.CutPrefix(line, "/")
	if i := strings.IndexFunc(name, unicode.IsSpace); i >= 0 {
		name, args = name[:i], strings.TrimSpace(name[i:])
	}
	return strings.ToLower(name), args, ok && !strings.Contains(name, "/")
}

// command runs a slash command, and returns what it says.
func (s *Session) command(ctx context.Context, name, args string) (string, error) {
	commands := s.registered(func(p *host.Plugin) []protocol.Callback { return p.Commands })
	announce := func(command string) {
		s.host.Hook(ctx, "pre_command", host.Payload{
			"surface": s.platform, "command": command, "alias_used": name, "args_raw": args, "session_key": s.id, "platform": s.platform,
		})
	}
	switch {
	case (name == "quit" || name == "exit") && s.platform == terminal:
		announce("quit")
		s.quit = true
		return "", nil
	case name == "new" || name == "reset":
		announce("new")
		s.reset(ctx)
		return "This is a new session.", nil
	case name == "help":
		announce(name)
		lines := []string{"/help  list the commands", "/new  start a new session"}
		if s.platform == terminal {
			lines = append(lines, "/quit  leave")
		}
		for _, c := range commands {
			lines = append(lines, strings.TrimSpace("/"+c.Name+"  "+c.Description))
		}
		return strings.Join(lines, "\n"), nil
	}
	i := slices.IndexFunc(commands, func(c registration) bool { return c.Name == name })
	if i < 0 {
		return "", fmt.Errorf("%w /%s; /help lists them", ErrNoCommand, name)
	}
	announce(name)
	var text string
	where := host.Payload{"session_id": s.id, "session_key": s.id, "platform": s.platform}
	if err := commands[i].plugin.Run(ctx, 0, commands[i].Callback, args, &text, where); err != nil {
		return "", fmt.Errorf("%w: /%s of %s failed: %w", ErrStopped, name, commands[i].plugin.Key, err)
	}
	return text, nil
}
