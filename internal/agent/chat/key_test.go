package chat

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

func parse(t *testing.T, address string) *url.URL {
	t.Helper()
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestWhichEndpointGetsWhichKey(t *testing.T) {
	t.Setenv(openAIKey, "shell")
	t.Setenv("OPENROUTER_API_KEY", "")
	for _, c := range []struct {
		address, setting string
		env              variables
		want             string
	}{
		{"https://api.openai.com/v1", "", nil, "shell"},
		{"https://API.OpenAI.com.:443/v1", "", variables{openAIKey: "file"}, "file"},
		{"https://api.openai.com/v1", "", variables{openAIKey: ""}, ""},
		{"https://api.openai.com/v1", "config", nil, "config"},
		{"https://mine.openai.azure.com/openai/v1", "", nil, "shell"},
		{"https://openrouter.ai/api/v1", "", nil, "shell"},
		{"https://openrouter.ai/api/v1", "", variables{"OPENROUTER_API_KEY": "router"}, "router"},
		{"http://api.openai.com/v1", "", nil, ""},
		{"https://notopenai.com/v1", "", nil, ""},
		{"https://api.openai.com.other.invalid/v1", "", nil, ""},
		{"https://api.openai.com@other.invalid/api.openai.com", "", variables{openAIKey: "file"}, ""},
		{"https://other.invalid/v1", "${env:MINE}", variables{"MINE": "mine"}, "mine"},
		{"https://other.invalid/v1", "a$b", nil, "a$b"},
	} {
		if got, err := chooseKey(c.setting, parse(t, c.address), c.env); got.value != c.want || err != nil {
			t.Errorf("%s with %q and %v gets %q (%v), want %q", c.address, c.setting, c.env, got.value, err, c.want)
		}
	}
}

func TestWhereAProvidersKeyGoes(t *testing.T) {
	const own, configured = "https://own.invalid", "https://configured.invalid"
	for _, c := range []struct {
		name string
		env  variables
		want string
	}{
		{"acme", variables{"KEY": "sk-kimi-1"}, configured},
		{"acme", variables{"URL": own + "/"}, configured},
		{"openrouter", variables{"OPENROUTER_BASE_URL": ""}, own},
		{"openrouter", variables{"OPENROUTER_BASE_URL": "https://proxy.invalid"}, "https://proxy.invalid"},
		{"kimi-coding", variables{"KEY": "sk-1"}, configured},
		{"kimi-coding", variables{"KEY": "sk-kimi-1"}, kimiCode},
	} {
		m := &Model{Model: home.Model{Provider: c.name, BaseURL: configured}, env: c.env, profile: profile{
			Name: c.name, BaseURL: own, URLVariable: "URL", KeyVariables: []string{"KEY"}, plugin: &host.Plugin{Plugin: &discover.Plugin{}},
		}}
		if got, _ := m.address(); got != c.want {
			t.Errorf("%s with %v goes to %s, want %s", c.name, c.env, got, c.want)
		}
	}
}

func TestRedirectsStayOnTheServer(t *testing.T) {
	first := []*http.Request{{URL: parse(t, "https://a.invalid/v1")}}
	for address, want := range map[string]bool{
		"https://a.invalid/v2": true, "http://a.invalid/v1": false, "https://a.invalid:8443/v1": false, "https://b.a.invalid/v1": false,
	} {
		if followed := stayOnServer(&http.Request{URL: parse(t, address)}, first) == nil; followed != want {
			t.Errorf("followed %s: %v", address, followed)
		}
	}
}
