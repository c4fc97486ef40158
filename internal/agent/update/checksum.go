package update

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// The sizes of the largest archive, and of the largest file of checksums.
const largestArchive, largestChecksums = 256 << 20, 1 << 20

// readVerified returns an archive's content if that has the checksum. All later
// steps use these bytes, so a file that changes meanwhile changes nothing.
func readVerified(archive, checksum string) ([]byte, error) {
	data, err := readFile(archive, largestArchive)
	if err != nil {
		return nil, fmt.Errorf("reading the release archive: %w", err)
	}
	source := "--sha256"
	if checksum == "" {
		if checksum, source, err = checksumBeside(archive); err != nil {
			return nil, err
		}
	}
	want, err := hex.DecodeString(checksum)
	if err != nil || len(want) != sha256.Size {
		return nil, fmt.Errorf("the checksum from %s is not a SHA-256, which has 64 hexadecimal digits", source)
	}
	if got := sha256.Sum256(data); !bytes.Equal(got[:], want) {
		return nil, fmt.Errorf("checksum mismatch: %s has %x, and %s says %x; download it again", archive, got, source, want)
	}
	return data, nil
}

// checksumBeside finds an archive's checksum in the files that a release has for that.
func checksumBeside(archive string) (checksum, source string, err error) {
	dir, name := filepath.Dir(archive), filepath.Base(archive)
	own := archive + ".sha256"
	sources := []string{own, filepath.Join(dir, "checksums.txt")}
	entries, _ := os.ReadDir(dir) // the two names above may be readable all the same
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_checksums.txt") { // goreleaser's default name
			sources = append(sources, filepath.Join(dir, entry.Name()))
		}
	}
	for _, source := range sources {
		data, err := readFile(source, largestChecksums)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", "", fmt.Errorf("reading the checksum: %w", err)
		}
		text, err := textfile.Decode(data)
		if text == "" && err != nil { // other bytes do no harm in the names of other files
			return "", "", fmt.Errorf("reading the checksum: %s: %w", source, err)
		}
		for line := range strings.Lines(text) {
			sum, listed := splitChecksum(strings.TrimSpace(line))
			if sum != "" && (source == own || path.Base(listed) == name) {
				return sum, source, nil
			}
		}
	}
	return "", "", fmt.Errorf("there is no checksum for %s; give --sha256, or put the release's checksums.txt or %s.sha256 beside it", archive, name)
}

// splitChecksum reads a line of sha256sum, or one in the form of BSD: "SHA256 (name) = sum".
func splitChecksum(line string) (sum, name string) {
	if rest, tagged := strings.CutPrefix(line, "SHA256 ("); tagged {
		name, sum, _ = strings.Cut(rest, ") = ")
		return sum, name
	}
	if strings.HasPrefix(line, "#") {
		return "", ""
	}
	sum, name, _ = strings.Cut(strings.ReplaceAll(line, "\t", " "), " ")
	return sum, strings.TrimLeft(name, " *")
}

// readFile reads a regular file of at most limit bytes. Its error names the file.
func readFile(name string, limit int64) ([]byte, error) {
	data, err := walk.Read(name, nil, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
}
