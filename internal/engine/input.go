package engine

import (
	"fmt"
	"path/filepath"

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
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	i := langs.of(name)
	switch {
	case i < 0:
		return nil, fmt.Errorf("%w: %s is not the name of %s source; give another with --stdin-filename", ErrNothingToCheck, name, langs)
	case opts.Omit != nil && opts.Omit(path):
		return &Result{Skipped: []walk.Skipped{{Name: name, Reason: omitted}}}, nil
	case int64(len(text)) > langs[i].maxSize:
		return nil, fmt.Errorf("standard input is over %d MiB", langs[i].maxSize>>20)
	}
	file := walk.File{Path: path, Name: name, Root: filepath.Dir(path)}
	result := &Result{Files: 1, Languages: langs.among([]walk.File{file})}
	result.gather([]*outcome{new(examine(langs[i].newAnalyzer(), file, text, opts.Rewrites))})
	return result, nil
}
