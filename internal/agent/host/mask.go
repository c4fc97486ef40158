package host

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// secrets are the values that no output may hold.
type secrets struct {
	// all has every value of .env. keys has only those that are named as secrets.
	all, keys secret.Masker
}

// findSecrets collects those of a home's .env, of the shell and of the plugins' settings.
func findSecrets(opts Options) (s secrets) {
	values, _ := opts.Home.Env() // discovery has reported a .env that cannot be read
	for name, value := range values {
		s.all.AddPrivate(name, value)
		s.keys.AddVariable(name, value)
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		s.add(name, value)
	}
	for value, name := range opts.Config.Private {
		s.all.AddPrivate(name, value)
		s.keys.AddVariable(name, value)
	}
	for _, entry := range opts.Config.Entries {
		s.add("", entry.Settings)
	}
	return s
}

func (s *secrets) add(name string, value any) {
	s.all.AddSetting(name, value)
	s.keys.AddSetting(name, value)
}

// maskLoad masks what a load says in words.
func (s *secrets) maskLoad(loaded *protocol.Loaded) {
	if loaded.Failure != nil {
		f := *loaded.Failure
		f.Message, f.Detail = s.all.Mask(f.Message), s.all.Mask(f.Detail)
		loaded.Failure = &f
	}
	for _, texts := range [][]string{loaded.Warnings, loaded.Blocked} {
		for i, text := range texts {
			texts[i] = s.all.Mask(text)
		}
	}
}

// maskNames masks the names of registrations, which a trial only shows.
func (s *secrets) maskNames(loaded *protocol.Loaded) {
	for _, list := range [][]protocol.Callback{loaded.Hooks, loaded.Middleware, loaded.Commands, loaded.CLICommands, loaded.Subscriptions, loaded.PromptSections} {
		for i := range list {
			list[i].Name = s.keys.Mask(list[i].Name)
		}
	}
	for i := range loaded.Tools {
		loaded.Tools[i].Name = s.keys.Mask(loaded.Tools[i].Name)
	}
	if loaded.Memory != nil {
		loaded.Memory.Name = s.keys.Mask(loaded.Memory.Name)
	}
	for i := range loaded.Extensions {
		loaded.Extensions[i].Name = s.keys.Mask(loaded.Extensions[i].Name)
	}
}

var jsonLiteral = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*`) })

// Mask returns a plugin's result without secrets, for showing it to the user. JSON stays JSON.
// The host masks errors, warnings and logs itself. It leaves results whole, as they may go to the model.
func (p *Plugin) Mask(text string) string {
	if !json.Valid([]byte(text)) {
		return p.secrets.all.Mask(text)
	}
	return jsonLiteral().ReplaceAllStringFunc(text, func(literal string) string {
		plain := literal
		_ = json.Unmarshal([]byte(literal), &plain) // a number stays as it is written
		masked := p.secrets.all.Mask(plain)
		if masked == plain {
			return literal
		}
		quoted, _ := json.Marshal(masked) // a string always can be
		return string(quoted)
	})
}
