package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

// Hermes's limits, and the one that stands for none.
const (
	usualConnect    = 30 * time.Second
	usualDisconnect = 5 * time.Second
	never           = 365 * 24 * time.Hour
)

// Settings are what a home says about its gateway. The runner picks each platform's own from them.
type Settings struct {
	file, plugins string
	values        map[string]any
	env           map[string]string

	connect, disconnect time.Duration
}

// ReadSettings reads config.yaml and .env.
func ReadSettings(h home.Home) (*Settings, error) {
	values, err := h.Values()
	if err != nil {
		return nil, err
	}
	s := &Settings{file: h.ConfigFile(), plugins: h.Plugins(), values: map[string]any{}}
	for key, value := range values {
		if _, err := json.Marshal(value); err == nil { // YAML has NaN
			s.values[key] = value
		}
	}
	if s.env, err = h.Env(); err != nil {
		return nil, err
	}
	const setting, connect, disconnect = "platform_connect_timeout", "HERMES_GATEWAY_PLATFORM_CONNECT_TIMEOUT", "HERMES_GATEWAY_ADAPTER_DISCONNECT_TIMEOUT"
	source, text := connect, s.variable(connect)
	if value := mapping(values["gateway"])[setting]; text == "" && value != nil {
		source, text = s.file+": gateway."+setting, fmt.Sprint(value)
	}
	if s.connect, err = limit(source, text, usualConnect); err != nil {
		return nil, err
	}
	s.disconnect, err = limit(disconnect, s.variable(disconnect), usualDisconnect)
	return s, err
}

func limit(source, text string, usual time.Duration) (time.Duration, error) {
	seconds, err := strconv.ParseFloat(text, 64)
	switch {
	case text == "":
		return usual, nil
	case err != nil:
		return 0, fmt.Errorf("%s is %q; give a number of seconds, or 0 for no limit", source, text)
	case seconds > 0 && seconds < never.Seconds():
		return time.Duration(seconds * float64(time.Second)), nil
	}
	return never, nil
}

// patience is how long an adapter may block its event loop.
func (s *Settings) patience() time.Duration { return min(s.connect, usualConnect) }

func (s *Settings) variable(name string) string {
	return strings.TrimSpace(cmp.Or(s.env[name], os.Getenv(name)))
}

func mapping(value any) map[string]any {
	m, _ := value.(map[string]any)
	return m
}

// blocks returns the settings under "platforms" and "gateway.platforms", by platform.
func (s *Settings) blocks() map[string]any {
	all := map[string]any{}
	maps.Copy(all, mapping(mapping(s.values["gateway"])["platforms"]))
	maps.Copy(all, mapping(s.values["platforms"]))
	return all
}

func (s *Settings) enabled() (names []string) {
	for name, block := range s.blocks() {
		if mapping(block)["enabled"] == true {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func bundledName(p *discover.Plugin) string { return filepath.Base(p.Dir) }

// setsUp reports whether a platform that comes with Hermes has a block in config.yaml, or one of the variables that it needs.
func (s *Settings) setsUp(p *discover.Plugin) bool {
	name := bundledName(p)
	return s.blocks()[name] != nil || mapping(s.values["gateway"])[name] != nil || mapping(s.values[name])["enabled"] != nil ||
		slices.ContainsFunc(p.RequiresEnv, func(v discover.EnvVar) bool { return s.variable(v.Name) != "" })
}

// Hide adds the tokens and passwords in config.yaml to secrets.
func (s *Settings) Hide(secrets *secret.Masker) { secrets.AddSetting("", s.values) }
