package home

import (
	"strconv"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
)

// Model is what config.yaml says about the model of a chat.
type Model struct {
	// Name and BaseURL have no default.
	Name, BaseURL string
	// APIKey is the key for that endpoint, or "".
	APIKey string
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
	if name, ok := values["model"].(string); ok { // the short form
		values["model"] = map[string]any{"default": name}
	}
	var m Model
	top := pyyaml.NewFields(values, &m.Warnings)
	model, agent := top.Map("model"), top.Map("agent")
	model.NearMisses("default", "base_url", "api_key", "timeout_seconds")
	m.Name, m.BaseURL, m.APIKey = model.Word("default"), model.Word("base_url"), model.Word("api_key")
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
	return max(n, 1)
}
