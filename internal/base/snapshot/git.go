package snapshot

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/gitread"
)

// blob is a file of a revision.
type blob struct{ id, path string }

// openRevision copies the source files of a revision into a temporary folder.
// It reads objects, because a checkout or an archive would run the repository's
// filters and obey its export-ignore marks.
func openRevision(ctx context.Context, repo, revision string) (*Snapshot, error) {
	if _, err := gitOutput(ctx, repo, "rev-parse", "--git-dir"); err != nil {
		return nil, fmt.Errorf("cannot read %s as a git repository: %w", repo, err)
	}
	commit, err := gitOutput(ctx, repo, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil || strings.HasPrefix(commit, "^") {
		return nil, fmt.Errorf("%s has no revision %q; name a tag, branch or commit, and fetch it first if the clone is shallow", repo, revision)
	}
	listing, err := gitOutput(ctx, repo, "ls-tree", "-r", "-z", strings.TrimSpace(commit))
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", revision, err)
	}
	dir, err := os.MkdirTemp("", "hermes-compat-")
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Dir: dir, Label: revision, temporary: true}
	if err := extract(ctx, repo, sourceBlobs(listing), dir); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot read %s: %w", revision, err), s.Close())
	}
	return s, nil
}

// sourceBlobs picks the regular source files from the output of ls-tree.
func sourceBlobs(listing string) (blobs []blob) {
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(about) // mode, type, id
		if len(fields) != 3 || !strings.HasPrefix(fields[0], "100") {
			continue
		}
		if slices.Contains([]string{".go", ".mod", ".py", ".pyi", ".pyx", ".toml"}, path.Ext(name)) {
			blobs = append(blobs, blob{fields[2], name})
		}
	}
	return blobs
}

func extract(ctx context.Context, repo string, blobs []blob, dir string) error {
	root, err := os.OpenRoot(dir) // no path in a tree can lead out of it
	if err != nil {
		return err
	}
	defer root.Close()

	var ids, stderr strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.id + "\n")
	}
	cmd := gitread.Command(ctx, repo, "cat-file", "--batch", "--buffer")
	cmd.Stdin, cmd.Stderr = strings.NewReader(ids.String()), &stderr
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	objects := bufio.NewReaderSize(pipe, 1<<16)
	for _, b := range blobs {
		if err := writeObject(root, filepath.FromSlash(b.path), objects); err != nil {
			_, _ = pipe.Close(), cmd.Wait() // git ends on the closed pipe; err is the cause
			return fmt.Errorf("%s: %w", b.path, failure(err, stderr.String()))
		}
	}
	if err := cmd.Wait(); err != nil {
		return failure(err, stderr.String())
	}
	return nil
}

// writeObject copies the next object of cat-file's output to a file.
func writeObject(root *os.Root, name string, objects *bufio.Reader) error {
	header, err := objects.ReadString('\n')
	if err != nil {
		return err
	}
	var id string
	var size int64
	if _, err := fmt.Sscanf(header, "%s blob %d", &id, &size); err != nil {
		return errors.New("its content is not in the repository; use a complete clone")
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, objects, size)
	_, newlineErr := objects.Discard(1)
	return errors.Join(err, newlineErr, file.Close())
}

func gitOutput(ctx context.Context, repo string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := gitread.Command(ctx, repo, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", failure(err, stderr.String())
	}
	return string(out), nil
}
