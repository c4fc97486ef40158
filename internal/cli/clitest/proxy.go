package clitest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

// GoProxy is the script command "goproxy DIR". It makes each folder DIR/MODULE@VERSION,
// and nothing else, available to the go command, through a module cache of the script's own.
func GoProxy(ts *testscript.TestScript, _ bool, args []string) {
	source, proxy := ts.MkAbs(args[0]), ts.MkAbs(".proxy")
	ts.Check(filepath.WalkDir(source, func(dir string, _ fs.DirEntry, err error) error {
		path, version, ok := strings.Cut(filepath.ToSlash(strings.TrimPrefix(dir, source+string(filepath.Separator))), "@")
		if err != nil || !ok {
			return err
		}
		var archive bytes.Buffer
		served := filepath.Join(proxy, path, "@v")
		list, _ := os.ReadFile(filepath.Join(served, "list")) // the first version has none
		goMod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
		err = errors.Join(err, zip.CreateFromDir(&archive, module.Version{Path: path, Version: version}, dir), os.MkdirAll(served, 0o700))
		for name, text := range map[string][]byte{
			"list": fmt.Appendln(list, version), version + ".mod": goMod, version + ".zip": archive.Bytes(),
			version + ".info": fmt.Appendf(nil, `{"Version": %q}`, version),
		} {
			err = errors.Join(err, os.WriteFile(filepath.Join(served, name), text, 0o600))
		}
		ts.Check(err)
		return fs.SkipDir
	}))
	ts.Setenv("GOPROXY", "file:///"+strings.TrimPrefix(filepath.ToSlash(proxy), "/"))
	ts.Setenv("GOSUMDB", "off")
	ts.Setenv("GOMODCACHE", ts.MkAbs(".modcache"))
	ts.Setenv("GOFLAGS", "-modcacherw")
}
