package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// In Hermes's words: the provider of an endpoint that only config.yaml describes, and the one API that this host speaks.
const (
	custom          = "custom"
	chatCompletions = "chat_completions"
)

// kimiCode is where Hermes sends the keys of Kimi's coding plan, in Anthropic's API.
const kimiCode = "https://api.kimi.com/coding"

// profile is what a model-provider plugin says of its endpoint.
type profile struct {
	Name         string            `json:"name"`
	APIMode      string            `json:"api_mode"`
	AuthType     string            `json:"auth_type"`
	Headers      map[string]string `json:"headers"`
	BaseURL      string            `json:"base_url"`
	URLVariable  string            `json:"url_variable"`
	KeyVariables []string          `json:"key_variables"`
	// Doubt says why Hermes might use another address.
	Doubt string `json:"doubt"`

	// plugin is nil for a custom endpoint.
	plugin *host.Plugin
}

// NamesProvider reports whether the model cannot be used before [Model.Connect].
func (m *Model) NamesProvider() bool { return m.Provider != "" && m.Provider != "auto" }

// Connect takes the endpoint from the plugin that model.provider names. Call it once, when the host has
// loaded the model providers and no other plugin. It returns what the user should know. After an error, every request fails with it.
func (m *Model) Connect(ctx context.Context, h *host.Host) (notes []string, err error) {
	if !m.NamesProvider() {
		return nil, nil
	}
	known := len(m.Warnings)
	if m.unusable = m.findProfile(ctx, h); m.unusable == nil {
		m.unusable = m.settle()
	}
	return m.Warnings[known:], m.unusable
}

func (m *Model) warn(format string, args ...any) {
	m.Warnings = append(m.Warnings, fmt.Sprintf(format, args...))
}

// findProfile asks the plugins in Hermes's order: the user's, those that come with Hermes, those that pip installed.
func (m *Model) findProfile(ctx context.Context, h *host.Host) error {
	plugins := h.Plugins()
	slices.Reverse(plugins)
	rank := map[discover.Source]int{discover.Bundled: 1, discover.EntryPoint: 2}
	slices.SortStableFunc(plugins, func(a, b *host.Plugin) int { return rank[a.Source] - rank[b.Source] })
	var names []string
	for _, p := range plugins {
		if p.Failure != nil && m.Provider != custom && (p.Name == m.Provider || filepath.Base(p.Dir) == m.Provider) {
			return fmt.Errorf("model.provider is %s, and the plugin %s failed to load", m.Provider, p.Key)
		}
		if p.Failure != nil || p.Against == "" {
			continue
		}
		var found *profile
		if err := p.CallRunner(ctx, m.hookTimeout, "model_provider.describe", host.Payload{"name": m.Provider}, &found); err != nil {
			return fmt.Errorf("the profile of %s cannot be read: %w", p.Key, err)
		}
		if found != nil {
			m.profile, m.profile.plugin = *found, p
			return nil
		}
		for _, extension := range p.Extensions {
			names = append(names, extension.Name)
		}
	}
	if m.Provider == custom {
		return nil
	}
	absent := fmt.Sprintf("model.provider is %q, and no plugin has loaded a provider of that name", m.Provider)
	if near, ok := suggest.Nearest(m.Provider, names); ok {
		absent += fmt.Sprintf(" (did you mean %q?)", near)
	}
	if m.BaseURL == "" {
		return fmt.Errorf("%s; put the plugin in %s, or set model.base_url", absent, filepath.Join(m.home.Dir, "plugins", "model-providers"))
	}
	m.warn("%s, so model.base_url is used without one", absent)
	return nil
}

// address returns where Hermes sends a provider's requests, and the setting or variable that says so.
func (m *Model) address() (address, source string) {
	p, configured := &m.profile, m.BaseURL
	if p.Name == "openrouter" { // Hermes has rules of its own for this one
		p.URLVariable, configured = "OPENROUTER_BASE_URL", ""
	}
	if i := slices.IndexFunc(p.KeyVariables, func(name string) bool { return m.env.get(name) != "" }); i >= 0 &&
		strings.HasPrefix(p.Name, "kimi-coding") && strings.HasPrefix(m.env.get(p.KeyVariables[i]), "sk-kimi-") { // and for this kind of key
		p.BaseURL, configured = kimiCode, ""
	}
	ignored := "Hermes does not read it for " + p.Name
	if m.Provider != p.Name {
		configured, ignored = "", "Hermes reads it only if model.provider is "+p.Name+", and not an alias"
	}
	switch {
	case p.URLVariable != "" && m.env.get(p.URLVariable) != "" && !sameAddress(m.env.get(p.URLVariable), p.BaseURL):
		address, source, ignored = m.env.get(p.URLVariable), p.URLVariable, p.URLVariable+" is set"
	case configured != "" || p.BaseURL == "":
		address, source = configured, "model.base_url"
	default:
		address, source = p.BaseURL, "the base_url of "+p.plugin.Key
	}
	if m.BaseURL != "" && !sameAddress(m.BaseURL, address) {
		m.warn("model.base_url is not used: %s", ignored)
	}
	return address, source
}

func sameAddress(a, b string) bool { return strings.TrimRight(a, "/") == strings.TrimRight(b, "/") }

// apiMode returns the API that model.api_mode names, or "".
func apiMode(setting string) string {
	switch strings.ReplaceAll(setting, "-", "_") {
	case "openai", "openai_chat", "chatcompletions", chatCompletions:
		return chatCompletions
	}
	return setting
}

// spoken returns why this host cannot talk to the provider at an address, or nil.
func (m *Model) spoken(address *url.URL) error {
	p, path := m.profile, strings.ToLower(strings.TrimRight(address.Path, "/"))
	mode := cmp.Or(p.APIMode, chatCompletions)
	if strings.HasSuffix(strings.TrimSuffix(path, "/v1"), "/anthropic") || address.String() == kimiCode {
		mode = "anthropic_messages"
	}
	if m.Provider == p.Name {
		mode = cmp.Or(apiMode(m.APIMode), mode)
	}
	if mode != chatCompletions {
		return fmt.Errorf("the provider %s uses the API %s, and this host speaks only %[3]s; if it also serves that, "+
			"set model.api_mode to %[3]s and model.base_url to its address for it", p.Name, mode, chatCompletions)
	}
	return nil
}

// providerKey returns the first of the provider's variables that is set. No other key goes to its address.
func (m *Model) providerKey() (key, error) {
	p := m.profile
	if m.APIKey != "" {
		m.warn("model.api_key is not used: as in Hermes, %s gets only the key in its own variables", p.Name)
	}
	if len(p.KeyVariables) == 0 {
		m.warn("%s names no variable for a key in its env_vars, so Hermes 0.20.3 would call it an unknown provider", p.Name)
		return key{advice: "no key was sent; name its variable in the env_vars of " + p.plugin.Key}, nil
	}
	for _, name := range p.KeyVariables {
		m.Secrets.Add(name, m.env.get(name))
	}
	for _, name := range p.KeyVariables {
		if k := variableKey(name, m.env); k.value != "" {
			return k, k.check()
		}
	}
	return key{}, fmt.Errorf("the provider %s has no key; set %s in the home's .env", p.Name, strings.Join(p.KeyVariables, " or "))
}

// shape passes a request through the provider's hooks. session may be nil.
func (m *Model) shape(ctx context.Context, request object, session any) (object, error) {
	p := m.profile.plugin
	if p == nil {
		if m.MaxTokens > 0 {
			request["max_tokens"] = m.MaxTokens
		}
		return request, nil
	}
	var answer json.RawMessage
	if err := p.CallRunner(ctx, m.hookTimeout, "model_provider.shape", host.Payload{
		"name": m.profile.Name, "request": request, "base_url": m.BaseURL, "session_id": session, "effort": m.Effort, "max_tokens": m.MaxTokens,
	}, &answer); err != nil {
		return nil, fmt.Errorf("%w: the provider %s could not prepare the request: %s", ErrStopped, p.Key, m.Secrets.Mask(err.Error()))
	}
	var shaped object
	err := protocol.Decode(answer, &shaped)
	return shaped, err
}
