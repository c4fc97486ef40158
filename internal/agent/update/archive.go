package update

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// The limits on what an archive unpacks to.
const (
	largestContent  = 512 << 20
	largestManifest = 16 << 20
	mostMembers     = 10_000
)

// A member is a file of an archive.
type member struct {
	name string
	data []byte
}

// content is what an update needs of an archive. It stays in memory: no member's name is ever used as a path.
type content struct {
	program   *member
	manifests []member

	members int
	size    uint64
}

// unpack reads a .tar.gz or .zip, which it tells by their first bytes.
func unpack(data []byte) (*content, error) {
	c := &content{}
	var err error
	switch {
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		err = c.readTar(data)
	case bytes.HasPrefix(data, []byte("PK")):
		err = c.readZip(data)
	default:
		err = errors.New("it is neither a .tar.gz nor a .zip")
	}
	if err == nil && c.program == nil {
		err = fmt.Errorf("it holds no %s; take the release's archive of that program for this system", programName())
	}
	return c, err
}

func (c *content) readTar(data []byte) error {
	plain, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("it is damaged: %w", err)
	}
	for members := tar.NewReader(plain); ; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("it is damaged: %w", err)
		}
		mode := header.FileInfo().Mode()
		if header.Typeflag == tar.TypeLink {
			mode |= fs.ModeIrregular
		}
		if err := c.add(header.Name, mode, uint64(header.Size), func() (io.ReadCloser, error) { return io.NopCloser(members), nil }); err != nil {
			return err
		}
	}
}

func (c *content) readZip(data []byte) error {
	members, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("it is damaged: %w", err)
	}
	for _, f := range members.File {
		if err := c.add(f.Name, f.Mode(), f.UncompressedSize64, f.Open); err != nil {
			return err
		}
	}
	return nil
}

// add checks a member and keeps it if it is needed. Both formats' readers hold it to its stated size.
func (c *content) add(name string, mode fs.FileMode, size uint64, open func() (io.ReadCloser, error)) error {
	c.members++
	parts := strings.Split(path.Clean(name), "/")
	switch {
	case path.IsAbs(name) || strings.ContainsAny(name, `\:`) || slices.Contains(strings.Split(name, "/"), ".."):
		return fmt.Errorf("its member %q points outside it", name)
	case !mode.IsRegular() && !mode.IsDir():
		return fmt.Errorf("its member %q is a link or a device", name)
	case c.members > mostMembers:
		return fmt.Errorf("it has more than %d members", mostMembers)
	case size > largestContent-c.size:
		return fmt.Errorf("it unpacks to more than %d MiB", largestContent>>20)
	}
	c.size += size

	// A release may be wrapped in one folder.
	isProgram := len(parts) <= 2 && parts[len(parts)-1] == programName()
	switch {
	case mode.IsDir() || !isProgram && !isManifest(parts) && !isManifest(parts[1:]):
		return nil
	case isProgram && c.program != nil:
		return fmt.Errorf("it holds two programs, %q and %q", c.program.name, name)
	case !isProgram && size > largestManifest:
		return fmt.Errorf("its manifest %q is larger than %d MiB", name, largestManifest>>20)
	}
	data, err := readMember(open)
	if err != nil {
		return fmt.Errorf("its member %q is damaged: %w", name, err)
	}
	if isProgram {
		c.program = &member{name, data}
	} else {
		c.manifests = append(c.manifests, member{name, data})
	}
	return nil
}

func readMember(open func() (io.ReadCloser, error)) ([]byte, error) {
	r, err := open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// isManifest reports whether a path from the top of a release is that of a manifest.
func isManifest(parts []string) bool {
	if len(parts) == 2 && parts[0] == "manifests" {
		return path.Ext(parts[1]) == ".yaml" && !strings.HasPrefix(parts[1], ".")
	}
	return len(parts) == 1 && slices.Contains([]string{"manifest.yaml", "compat_manifest.yaml", "compat_manifest.json"}, parts[0])
}
