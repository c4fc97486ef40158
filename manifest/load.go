package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
)

// maxSize bounds a manifest file. It is room for about 100,000 rows.
const maxSize = 16 << 20

// Load returns the built-in manifest of that name, "hermes" or "go-std", or else reads the file
// at that path with [Parse]. The result is the caller's to change. The error is a [Problems].
func Load(nameOrPath string) (*Manifest, error) {
	if m := builtin(nameOrPath); m != nil {
		return m.clone(), nil
	}
	if nameOrPath == "" {
		return nil, Problems{{File: `""`, Message: "a manifest's name cannot be empty; " + builtinHint("")}}
	}
	data, err := readFile(nameOrPath)
	if err != nil {
		return nil, Problems{{File: nameOrPath, Message: err.Error()}}
	}
	return Parse(nameOrPath, data)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, whyUnreadable(path, err)
	}
	defer func() { _ = file.Close() }() // only read
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return nil, whyUnreadable(path, err)
	}
	if len(data) > maxSize {
		return nil, fmt.Errorf("larger than the limit of %d MiB for a manifest; split it into several", maxSize>>20)
	}
	return data, nil
}

func whyUnreadable(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		if near, ok := nearFile(path); ok {
			return fmt.Errorf("no such file (did you mean %q?)", near)
		}
		return errors.New("no such file or built-in manifest; " + builtinHint(path))
	}
	if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
		return errors.New("is a folder; name the manifest file in it")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot be read: %w", err)
}

// nearFile returns a file beside path whose name is nearly the same.
func nearFile(path string) (string, bool) {
	dir, base := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(dir)) // no folder, no suggestion
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() && entry.Name() != base && filepath.Ext(entry.Name()) != "" {
			names = append(names, entry.Name())
		}
	}
	near, ok := suggest.Nearest(base, names)
	return dir + near, ok
}

func builtinHint(word string) string {
	var names []string
	for _, m := range sharedBuiltins() {
		names = append(names, m.Name)
	}
	if near, ok := suggest.Nearest(word, names); ok {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "built in: " + strings.Join(names, ", ")
}

// Parse reads a manifest in our YAML, or Hermes's compat_manifest.json or
// COMPAT_MANIFEST.md; the content decides which. The path is only for messages
// and the default name. The error is a [Problems].
func Parse(path string, data []byte) (*Manifest, error) {
	path = cmp.Or(path, unnamed)
	m := &Manifest{File: path, Name: defaultName(path)}
	r := &reader{manifest: m}
	switch text, ok := r.decode(data); {
	case !ok:
	case isUpstreamJSON(text):
		r.readJSON(text)
	case isMarkdown(text):
		r.readMarkdown(text)
	default:
		r.readYAML(text)
	}
	for i := range m.Moves {
		m.Moves[i].Source = m.Name
	}
	for i := range m.Changes {
		m.Changes[i].Source = m.Name
	}
	if m.Language != "" {
		_, faults := newIndex(m.Language, []*Manifest{m})
		r.faults = append(r.faults, faults...)
	}
	if len(r.faults) > 0 {
		return nil, r.faults.tidy()
	}
	if len(m.Moves)+len(m.Changes)+len(m.Roots) == 0 {
		r.warnf(0, "has no moves, so a check against it finds nothing")
	}
	m.Warnings = Problems(m.Warnings).tidy()
	return m, nil
}

// defaultName names a manifest after its file.
func defaultName(path string) string {
	base := filepath.Base(path)
	if name := strings.TrimSuffix(base, filepath.Ext(base)); isPlainName(name) {
		return name
	}
	return unnamed
}

// decode returns the file as UTF-8 with LF line ends.
func (r *reader) decode(data []byte) (string, bool) {
	text, err := textfile.Decode(data)
	switch fault, bad := errors.AsType[*textfile.Error](err); {
	case bad:
		r.failf(fault.Line, "%s", fault.Cause)
	case strings.TrimSpace(text) == "":
		r.failf(0, "is empty; %s", minimalManifest)
	default:
		return text, true
	}
	return "", false
}
