package engine

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// Input is source that is not read from the disk, such as an editor's buffer.
type Input struct {
	// Name tells its language and its neighbours, and need not exist.
	Name string
	Text []byte
}

func checkInput(opts Options, chosen *selection) (*Result, error) {
	name, text := opts.Input.Name, opts.Input.Text
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	// As in a walk, the path has no links: the patterns of the settings are written from a real folder.
	path = disk.FolderResolved(path)
	file := walk.File{Path: path, Name: name, Root: filepath.Dir(path), Given: true}
	lang := chosen.admit(file, cmp.Or(opts.Languages.ByName(name), opts.Languages.byStart(name, text)))
	switch {
	case chosen.err != nil:
		return nil, chosen.err
	case len(chosen.foreign) > 0 && !opts.AllowEmpty:
		return nil, fmt.Errorf("%w: %s is not the name of %s source; give another with --stdin-filename", ErrNothingToCheck, name, chosen.languagesOf(chosen.first))
	case lang == nil:
		return chosen.result(nil), nil
	}
	f := &File{File: file, lang: lang, input: opts.Input}
	if int64(len(text)) > lang.MaxSize && !f.isDocument() {
		return nil, fmt.Errorf("standard input is over %d MiB", lang.MaxSize>>20)
	}
	newWorker().check(f, opts.Rewrites)
	result := chosen.result(nil)
	result.gather([]*File{f}, chosen.present)
	return result, nil
}
