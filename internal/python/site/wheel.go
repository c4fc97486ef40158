package site

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

// Source packs to about a fifth of its size. A wheel may unpack to spareBytes and mostGrowth times its own.
const (
	spareBytes = 32 << 20
	mostGrowth = 50
	mostFiles  = 200_000
)

// openWheel unpacks a wheel into the cache, without its dependencies.
func openWheel(ctx context.Context, name string) (*Site, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := sha256.New()
	size, err := io.Copy(sum, file)
	if err != nil {
		return nil, err
	}
	dir, err := cached(fmt.Sprintf("wheel-%x", sum.Sum(nil)[:16]), func(dir, _ string) error {
		if err := unpack(ctx, file, size, dir); err != nil {
			return fmt.Errorf("%s cannot be used as a wheel: %w; download or build it again", name, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s := newSite(name, dir)
	s.Named = s.first(func(*Distribution) bool { return true })
	return s, nil
}

func unpack(ctx context.Context, file io.ReaderAt, size int64, dir string) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return err
	}
	if err := inspect(archive, size); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range archive.File {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := extract(f, root); err != nil {
			return fmt.Errorf("%q: %w", f.Name, err)
		}
	}
	if len(Below(dir, "*.dist-info/METADATA")) == 0 {
		return errors.New("it has no .dist-info/METADATA")
	}
	return nil
}

// inspect refuses an archive by its list of files. The reader holds each file to the size that is listed.
func inspect(archive *zip.Reader, size int64) error {
	if len(archive.File) > mostFiles {
		return fmt.Errorf("it holds more than %d files", mostFiles)
	}
	room := uint64(spareBytes + mostGrowth*size)
	for _, f := range archive.File {
		switch {
		case !fs.ValidPath(strings.TrimSuffix(f.Name, "/")) || strings.ContainsAny(f.Name, `\:`):
			return fmt.Errorf("the path %q leaves the archive", f.Name)
		case f.Mode().Type()&^fs.ModeDir != 0:
			return fmt.Errorf("%q is a link or a device, which no wheel holds", f.Name)
		case f.UncompressedSize64 > room:
			return fmt.Errorf("it would unpack to more than %d times its size", mostGrowth)
		}
		room -= f.UncompressedSize64
	}
	return nil
}

// extract writes a file where an installer would.
func extract(f *zip.File, root *os.Root) error {
	if f.Mode().IsDir() {
		return nil
	}
	name := f.Name
	if parts := strings.SplitN(name, "/", 3); len(parts) == 3 && strings.HasSuffix(parts[0], ".data") && (parts[1] == "purelib" || parts[1] == "platlib") {
		name = parts[2]
	}
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	in, err := f.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
