package home

import (
	"strconv"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
)

// Model is what config.yaml says about the model of a chat.
type Model struct {
	// Name and BaseURL have no default.
	Name, BaseURL string
	// APIKey is the key for that endpoint, or "".
	APIKey string
	// Provider names a model-provider plugin, in lower case. It, APIMode and Effort may be "".
	Provider, APIMode, Effort string
	// MaxTokens bounds a reply, or is 0. ContextLength is how many tokens the model takes.
	MaxTokens, ContextLength int
	// Engine names a plugin's context engine, or is "". Compress says whether it may shorten the history.
	Engine   string
	Compress bool
	// Timeout bounds one request. 0 is no bound.
	Timeout time.Duration
	// Tries is how often a request is sent before it has failed, and MaxTurns
	// how many requests one message may lead to. Both are above 0.
	Tries, MaxTurns int
	// Warnings name the values that are ignored.
	Warnings []string
}

// Model reads the model's settings. They are apart from [Home.Config] because only a chat needs them to be right.
func (h Home) Model() (Model, error) {
	values, err := h.readConfig()
	if err != nil {
		return Model{}, err
	}
	var m Model
	top := pyyaml.NewFields(values, &m.Warnings)
	model, agent := top.Map("model"), top.Map("agent")
	model.NearMisses("default", "base_url", "api_key", "timeout_seconds")
	m.Name, m.BaseURL, m.APIKey = model.Word("default"), model.Word("base_url"), model.Word("api_key")
	m.Provider, m.APIMode = strings.ToLower(model.Word("provider")), strings.ToLower(model.Word("api_mode"))
	if m.Effort = "none"; agent.Values["reasoning_effort"] != false {
		m.Effort = strings.ToLower(agent.Word("reasoning_effort"))
	}
	m.MaxTokens, m.ContextLength = count(model, "max_tokens", 0), count(model, "context_length", 256_000)
	if name := top.Map("context").Word("engine"); name != "compressor" { // Hermes's own
		m.Engine = name
	}
	m.Compress = top.Map("compression").Values["enabled"] != false
	m.Timeout = seconds(model, "timeout_seconds", 120)
	m.Tries, m.MaxTurns = count(agent, "api_max_retries", 3), count(agent, "max_turns", 50)
	return m, nil
}

func count(f pyyaml.Fields, key string, standard int) int {
	text := f.Word(key)
	if text == "" {
		return standard
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		f.Warnf(key, "is not a count; %d is used", standard)
		return standard
	}
	return max(n, min(standard, 1))
}
