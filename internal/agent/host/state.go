package host

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// stateQuota is the size of the largest state file, as in Hermes.
const stateQuota = 10 << 20

// state is a plugin's JSON store, at the place and in the form that Hermes uses.
type state struct {
	mu  sync.Mutex
	dir string
}

func newState(homeDir, key string) *state {
	slug := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '_' {
			return r
		}
		return '-'
	}, strings.ToLower(key))
	sum := sha256.Sum256([]byte(key))
	return &state{dir: filepath.Join(homeDir, "plugin-data", fmt.Sprintf("agent-plugin-%s-%x", slug, sum[:4]))}
}

func (s *state) file() string { return filepath.Join(s.dir, "state.json") }

func (s *state) read() (map[string]json.RawMessage, error) {
	values := map[string]json.RawMessage{}
	text, err := os.ReadFile(s.file())
	if errors.Is(err, fs.ErrNotExist) {
		return values, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &values)
	}
	if err != nil || values == nil {
		return nil, fmt.Errorf("%s is not a readable JSON object; mend or delete it", s.file())
	}
	return values, nil
}

func (s *state) get(key string) (json.RawMessage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	values, err := s.read()
	return values[key], err
}

func (s *state) set(key string, value json.RawMessage) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(s.file() + ".lock") // another host may be running the same plugin
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	values, err := s.read()
	if err != nil {
		return err
	}
	values[key] = value
	text, err := json.Marshal(values)
	if err != nil {
		return err
	}
	if len(text) > stateQuota {
		return fmt.Errorf("the state would be over its quota of %d MiB", stateQuota>>20)
	}
	return disk.WritePrivate(s.file(), text) // a new file is private
}
