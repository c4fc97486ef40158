package engine

import (
	"fmt"
	"path/filepath"

	"github.com/hermes-compat/hermes-compat/internal/stat"
	"github.com/hermes-compat/hermes-compat/internal/walk"
)

// Input is source that is not read from the disk, such as an editor's buffer.
type Input struct {
	// Name tells its language and its neighbours, and need not exist.
	Name string
	Text []byte
}

func checkInput(opts Options, langs languageList) (*Result, error) {
	name, text := opts.Input.Name, opts.Input.Text
	i := langs.of(name)
	if i < 0 {
		return nil, fmt.Errorf("%w: %s is not the name of %s source; give another with --stdin-filename", ErrNothingToCheck, name, langs)
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	// As in a walk, the path has no links: the patterns of the settings are written from a real folder.
	path = filepath.Join(stat.Resolved(filepath.Dir(path)), filepath.Base(path))
	file := walk.File{Path: path, Name: name, Root: filepath.Dir(path)}
	chosen := selection{langs: langs, omit: opts.Omit}
	if !chosen.admit(file) {
		return &Result{Skipped: chosen.skipped()}, nil
	}
	if int64(len(text)) > langs[i].maxSize {
		return nil, fmt.Errorf("standard input is over %d MiB", langs[i].maxSize>>20)
	}
	result := &Result{Files: 1, Languages: chosen.languages()}
	result.gather([]outcome{examine(langs[i].newAnalyzer(), file, text, opts.Rewrites)})
	return result, nil
}
