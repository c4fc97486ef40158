package chat

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"strings"
	"unicode"

	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

const openAIKey = "OPENAI_API_KEY"

// variables is the home's .env. As in Hermes, it beats the shell.
type variables map[string]string

func (v variables) get(name string) string {
	value, ok := v[name]
	if !ok {
		value = os.Getenv(name)
	}
	return strings.TrimSpace(value)
}

// secrets returns a masker for .env, and for the keys in the shell.
func (v variables) secrets() *secret.Masker {
	var m secret.Masker
	for name, value := range v {
		m.AddPrivate(name, value)
	}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		m.AddVariable(name, value)
	}
	return &m
}

// key is what a request carries.
type key struct {
	// value is "" for a server that gets none, and source is the setting or variable that holds it.
	value, source string
	// advice is the next step if the server refuses.
	advice string
	// withheld says that the user has a key, which this server does not get.
	withheld bool
}

func variableKey(name string, env variables) key {
	return key{value: env.get(name), source: name, advice: "check " + name + " in the home's .env or the environment"}
}

func (k key) check() error {
	if strings.ContainsFunc(k.value, unicode.IsControl) {
		return fmt.Errorf("%s holds a line break or a control character; paste the key again", k.source)
	}
	return nil
}

// chooseKey returns the key for an endpoint: model.api_key, or else the variable of the provider that the endpoint belongs to.
func chooseKey(setting string, endpoint *url.URL, env variables) (k key, err error) {
	k = key{source: "model.api_key", advice: "check model.api_key"}
	k.value = home.Expand(setting, func(name, _ string) string {
		if env.get(name) == "" {
			err = fmt.Errorf("model.api_key uses %s, which is not set; set it in the home's .env", name)
		}
		return env.get(name)
	})
	own := providerVariables(endpoint)
	for _, name := range own {
		if k.value == "" {
			k = variableKey(name, env)
		}
	}
	switch {
	case k.value != "":
	case len(own) > 0:
		k.advice = "no key was sent; set " + own[0] + " in the home's .env"
	case env.get(openAIKey) != "":
		k.withheld = true
		k.advice = "no key was sent, as " + openAIKey + " goes only to OpenAI, Azure and OpenRouter; " +
			"if it is meant for this server, add 'api_key: ${" + openAIKey + "}' under 'model:' in config.yaml"
	default:
		k.advice = "no key was sent; put it in the home's .env as NAME=KEY, and add 'api_key: ${NAME}' under 'model:' in config.yaml"
	}
	return k, cmp.Or(err, k.check())
}

// providerVariables names the variables whose key an endpoint gets without being given it, best first.
func providerVariables(endpoint *url.URL) []string {
	host := "." + strings.TrimSuffix(strings.ToLower(endpoint.Hostname()), ".")
	switch {
	case endpoint.Scheme != "https":
	case strings.HasSuffix(host, ".openai.com"), strings.HasSuffix(host, ".openai.azure.com"):
		return []string{openAIKey}
	case strings.HasSuffix(host, ".openrouter.ai"):
		return []string{"OPENROUTER_API_KEY", openAIKey}
	}
	return nil
}
