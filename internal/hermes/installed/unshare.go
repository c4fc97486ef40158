package installed

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
)

// Unshare gives each file that is about to be rewritten in site-packages a private
// copy, with the same bytes, in place of a hard link. Installers such as uv link
// them to a cache that other environments share, and the writer refuses such files.
//
// A file that cannot be copied stays linked, so the writer then names it.
func (p *Plugin) Unshare() {
	if p.Package == nil || p.Package.Files == nil {
		return
	}
	for _, rw := range p.Rewrites {
		_ = unshare(rw.Path, rw.Before)
	}
}

func unshare(path string, content []byte) error {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o200 == 0 || !mayBeLinked(info) {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".hermes-compat-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }() // it is gone if all went well
	_, err = temp.Write(content)
	if err := errors.Join(err, keepOwner(temp, info), temp.Chmod(info.Mode()), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, content) {
		return err // changed since it was read, and that change must not be lost
	}
	return os.Rename(temp.Name(), path)
}
