package backup

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// formatVersion is the latest version of the index; see docs/backups.md. Only a run that makes or removes a file needs it.
const formatVersion = 2

// The files of a run. All old contents share one, so that a backup costs the
// same few syncs however many files it covers.
const (
	indexFile     = "index.json"
	originalsFile = "originals"
)

var errBadBackup = errors.New("its backup cannot be used")

// A run is the backup of one Write. Its exported fields are its index.
type run struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Files   []backup  `json:"files"`
	// Unfinished lists the files that the run was cut short before.
	Unfinished []storedPath `json:"unfinished,omitempty"`
	// Resumes names the run, cut short, that this one went on with.
	Resumes string `json:"resumes,omitempty"`

	name, dir string
}

// A backup is the record of one file in a run.
type backup struct {
	ID   int        `json:"id"`
	Path storedPath `json:"path"`
	// Via lists places that the fix passed through and that do not hold Path.
	Via    []storedPath `json:"via,omitempty"`
	Offset int64        `json:"offset"`
	Size   int64        `json:"size"`
	Before string       `json:"before"`
	After  string       `json:"after"`
	// Refused is set once an undo has found the file changed, and said so.
	Refused bool `json:"refused,omitempty"`
	// Method and Edits are those of a fix. The edits make the new content from the old.
	Method *Method `json:"method,omitempty"`
	Edits  []edit  `json:"edits,omitempty"`
}

// A storedPath survives JSON even if it is not UTF-8: such bytes, and the
// percent sign, are written as %XX.
type storedPath string

func (p storedPath) MarshalText() ([]byte, error) {
	var out []byte
	for rest := string(p); rest != ""; {
		r, n := utf8.DecodeRuneInString(rest)
		if r == '%' || r == utf8.RuneError && n == 1 {
			out = fmt.Appendf(out, "%%%02X", rest[0])
		} else {
			out = append(out, rest[:n]...)
		}
		rest = rest[n:]
	}
	return out, nil
}

func (p *storedPath) UnmarshalText(text []byte) error {
	path, err := url.PathUnescape(string(text))
	*p = storedPath(path)
	return err
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// noFile stands in place of a digest where there is no file.
const noFile = "none"

// state returns what the index records of a file's content.
func state(content []byte, absent bool) string {
	if absent {
		return noFile
	}
	return digest(content)
}

// runNumber returns the number in a name such as 000012-5f3a9c1e, or 0.
func runNumber(name string) int {
	digits, _, ok := strings.Cut(name, "-")
	n, err := strconv.Atoi(digits)
	if !ok || err != nil {
		return 0
	}
	return n
}

// load reads the index of a run. A run without one was being made or removed,
// and has no files.
func (s *Store) load(name string) (*run, error) {
	r := &run{name: name, dir: filepath.Join(s.dir, name)}
	text, err := os.ReadFile(filepath.Join(r.dir, indexFile))
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err == nil {
		err = json.Unmarshal(text, r)
	}
	switch {
	case r.Version > formatVersion:
		return nil, fmt.Errorf("the backup in %s has format %d, and this program reads format %d; use the newer hermes-compat that wrote it",
			r.dir, r.Version, formatVersion)
	case err == nil && r.Version < 1:
		err = errors.New("it has no version")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the index of the backup in %s: %w; move that folder away to reach earlier backups", r.dir, disk.Cause(err))
	}
	return r, nil
}

// save replaces the index durably, or removes a run that has no file left.
func (s *Store) save(r *run) error {
	index := filepath.Join(r.dir, indexFile)
	if len(r.Files) == 0 {
		// The index goes first, so that it never names content that is gone.
		if err := removeIfThere(index); err != nil {
			return err
		}
		s.checkpoint()
		return os.RemoveAll(r.dir)
	}
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	s.checkpoint()
	if err := disk.WritePrivate(index, append(text, '\n')); err != nil {
		return err
	}
	return disk.SyncDir(r.dir)
}

// original returns the old content of b, checked against its digest.
func (r *run) original(b backup) ([]byte, error) {
	if b.Before == noFile {
		return nil, nil
	}
	path := filepath.Join(r.dir, originalsFile)
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", errBadBackup, path, disk.Cause(err))
	}
	defer func() { _ = f.Close() }()
	content, err := io.ReadAll(io.NewSectionReader(f, b.Offset, max(b.Size, 0)))
	if err != nil || digest(content) != b.Before {
		return nil, fmt.Errorf("%w: %s is damaged", errBadBackup, path)
	}
	return content, nil
}

// temp names the file in which new content for b is put together. The name
// follows from the index, so a later run can remove it.
func (r *run) temp(b backup) string {
	return filepath.Join(filepath.Dir(string(b.Path)), fmt.Sprintf(".hermes-compat-%s-%d.tmp", r.name, b.ID))
}
