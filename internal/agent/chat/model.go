package chat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

const (
	// The pause before another try doubles from firstPause, unless the server names one.
	firstPause   = 500 * time.Millisecond
	longestPause = 30 * time.Second

	longestAnswer = 64 << 20
	mostRedirects = 10
)

// object is a JSON object. Requests and messages are kept in this form because plugins read and rewrite them.
type object = map[string]any

// Model is an OpenAI-compatible endpoint. It is safe for concurrent use.
type Model struct {
	home.Model
	// Secrets hides the key, those in the address, and the values of the home's .env.
	Secrets *secret.Masker
	// endpoint is where requests go, and shownURL is BaseURL without its secrets.
	endpoint, shownURL string
	key                key
	// Optional says that a command can do without the model, so an error of Connect need not end it.
	Optional bool

	home        home.Home
	env         variables
	profile     profile
	hookTimeout time.Duration
	// unusable is why no request can be made, or nil.
	unusable error
}

// OpenModel returns the model that a home configures. There is no default
// endpoint: a conversation goes only where the user has said.
func OpenModel(h home.Home) (*Model, error) {
	settings, err := h.Model()
	if err != nil {
		return nil, err
	}
	env, err := h.Env()
	if err != nil {
		return nil, err
	}
	config, _ := h.Config() // the file has just been read
	m := &Model{Model: settings, Secrets: variables(env).secrets(), home: h, env: env, hookTimeout: config.HookTimeout, profile: profile{Name: custom}}
	m.Secrets.AddVariable("", m.BaseURL)
	if !strings.Contains(m.APIKey, "${") {
		m.Secrets.Add("model.api_key", m.APIKey)
	}
	if m.Name == "" {
		return nil, m.unset("model.default")
	}
	if m.NamesProvider() {
		m.unusable = errors.New("the model's provider is not loaded yet")
	} else if err := m.settle(); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Model) unset(setting string) error {
	return fmt.Errorf("%s is not set; name a model and its OpenAI-compatible endpoint in %s:\n"+
		"  model:\n    default: NAME\n    base_url: https://HOST/v1", setting, m.home.ConfigFile())
}

// settle decides where requests go, and with which key.
func (m *Model) settle() error {
	p, source := &m.profile, "model.base_url"
	if p.Name != custom {
		if p.AuthType != "api_key" {
			return fmt.Errorf("the provider %s signs in by %s, and this host can only send a key; choose another in model.provider", p.Name, p.AuthType)
		}
		if p.Doubt != "" {
			m.warn("the address of %s is taken from its plugin alone: %s", p.Name, p.Doubt)
		}
		m.BaseURL, source = m.address()
	}
	if m.BaseURL == "" {
		return m.unset(source)
	}
	m.Secrets.AddVariable("", m.BaseURL)
	address, err := url.Parse(m.BaseURL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return fmt.Errorf("%s: %s is not an http or https address, such as https://HOST/v1", m.home.ConfigFile(), source)
	}
	if p.Name == custom {
		if mode := apiMode(m.APIMode); mode != "" && mode != chatCompletions {
			m.warn("model.api_mode is %s, but this host speaks only %s, and tries that", mode, chatCompletions)
		}
		m.key, err = chooseKey(m.APIKey, address, m.env)
	} else if err = m.spoken(address); err == nil {
		m.key, err = m.providerKey()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", m.home.ConfigFile(), err)
	}
	m.Secrets.Add(m.key.source, m.key.value)
	for name, value := range p.Headers {
		m.Secrets.AddVariable(name, value)
	}
	m.endpoint, m.shownURL = address.JoinPath("chat/completions").String(), m.Secrets.Mask(m.BaseURL)
	return nil
}

// Complete serves a plugin's own model call, which passes no hooks but the provider's.
func (m *Model) Complete(ctx context.Context, asked protocol.Completion) (protocol.Completed, error) {
	if m.unusable != nil {
		return protocol.Completed{}, m.unusable
	}
	request, err := m.shape(ctx, object{"model": m.Name, "messages": asked.Messages}, nil)
	if err != nil {
		return protocol.Completed{}, err
	}
	response, err := m.retry(ctx, func(int) (*completion, *failure) { return m.send(ctx, request) })
	if err != nil {
		return protocol.Completed{}, err
	}
	return protocol.Completed{Text: string(response.Choices[0].Message.Content), Model: cmp.Or(response.Model, m.Name)}, nil
}

// failure is why one request got no answer.
type failure struct {
	// reason is Hermes's word for this kind of failure.
	reason, message string
	// status is the HTTP status, or 0.
	status    int
	retryable bool
	// retryAfter is the server's Retry-After header.
	retryAfter string
}

// send makes one request. A response has at least one choice.
func (m *Model) send(ctx context.Context, request object) (*completion, *failure) {
	if m.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, m.Timeout)
		defer cancel()
	}
	response, body, err := m.post(ctx, request)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, &failure{reason: "timeout", message: fmt.Sprintf("no answer within %gs (model.timeout_seconds)", m.Timeout.Seconds()), retryable: true}
	case err != nil:
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err // without the address, which the final message has
		}
		return nil, &failure{reason: "timeout", message: m.Secrets.Mask(err.Error()), retryable: true} // Hermes's word for a lost connection too
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, m.refusal(response, body)
	case len(body) > longestAnswer:
		return nil, &failure{reason: "unknown", message: fmt.Sprintf("its answer is longer than %d MiB", longestAnswer>>20)}
	}
	answer, ok := parseCompletion(body)
	if !ok {
		return nil, &failure{reason: "unknown", message: cmp.Or(m.reason(body), "its answer is no chat completion; check model.base_url"), retryable: true}
	}
	return answer, nil
}

// post returns the server's response, which is closed, and its body.
// A request holds the keywords of OpenAI's client, a few of which are no fields of the body.
func (m *Model) post(ctx context.Context, request object) (*http.Response, []byte, error) {
	fields := maps.Clone(request)
	for _, name := range []string{"extra_body", "extra_headers", "extra_query", "timeout"} {
		delete(fields, name)
	}
	moreFields, _ := request["extra_body"].(object)
	maps.Copy(fields, moreFields)
	body, err := json.Marshal(fields)
	if err != nil {
		return nil, nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, m.endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	post.Header.Set("Content-Type", "application/json")
	post.Header.Set("Accept", "application/json")
	if m.key.value != "" { // a local server needs none
		post.Header.Set("Authorization", "Bearer "+m.key.value)
	}
	for name, value := range m.profile.Headers {
		post.Header.Set(name, value)
	}
	moreHeaders, _ := request["extra_headers"].(object)
	for name, value := range moreHeaders {
		post.Header.Set(name, fmt.Sprint(value))
	}
	if more, _ := request["extra_query"].(object); len(more) > 0 {
		query := post.URL.Query()
		for name, value := range more {
			query.Set(name, fmt.Sprint(value))
		}
		post.URL.RawQuery = query.Encode()
	}
	response, err := (&http.Client{CheckRedirect: stayOnServer}).Do(post)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, longestAnswer+1))
	return response, body, err
}

// stayOnServer follows no redirect that would take the key and the conversation to another host, port or scheme.
func stayOnServer(next *http.Request, before []*http.Request) error {
	if first := before[0].URL; next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(before) > mostRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// reason returns what a server's answer says went wrong, or "".
func (m *Model) reason(body []byte) string {
	var value any
	_ = json.Unmarshal(body, &value) // a page that is no JSON gives no reason
	return clip(m.Secrets.Mask(complaint(value)), 500)
}

// refusal classifies an HTTP error.
func (m *Model) refusal(response *http.Response, body []byte) *failure {
	f := &failure{reason: "format_error", message: m.Secrets.Mask(response.Status), status: response.StatusCode, retryAfter: response.Header.Get("Retry-After")}
	if reason := m.reason(body); reason != "" {
		f.message += ": " + reason
	}
	switch status := f.status; {
	case status < http.StatusBadRequest:
		f.message += fmt.Sprintf("; it redirects to %q; if you trust that server, put it in model.base_url", m.Secrets.Mask(response.Header.Get("Location")))
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		f.reason, f.message = "auth", f.message+"; "+m.key.advice
	case status == http.StatusBadRequest && m.key.withheld: // some servers answer so to a request without a key
		f.message += "; " + m.key.advice
	case status == http.StatusNotFound:
		f.reason, f.message = "model_not_found", f.message+"; check model.default and model.base_url"
	case status == http.StatusPaymentRequired || bytes.Contains(body, []byte("insufficient_quota")): // waiting does not help
		f.reason, f.message = "billing", f.message+"; check the account's credit"
	case status == http.StatusTooManyRequests:
		f.reason, f.retryable = "rate_limit", true
	case status == http.StatusRequestTimeout:
		f.reason, f.retryable = "timeout", true
	case status >= http.StatusInternalServerError:
		f.reason, f.retryable = "server_error", true
	}
	return f
}

// retry calls try, with the number of tries so far, until that succeeds or may not be repeated.
func (m *Model) retry(ctx context.Context, try func(before int) (*completion, *failure)) (*completion, error) {
	for tries, backoff := 1, firstPause; ; tries, backoff = tries+1, min(2*backoff, longestPause) {
		response, failed := try(tries - 1)
		if failed == nil {
			return response, nil
		}
		if !failed.retryable || tries >= m.Tries {
			return nil, fmt.Errorf("the model at %s failed on try %d: %s", m.shownURL, tries, failed.message)
		}
		pause := backoff
		if seconds, err := strconv.ParseUint(failed.retryAfter, 10, 16); err == nil {
			pause = min(time.Duration(seconds)*time.Second, longestPause)
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}
