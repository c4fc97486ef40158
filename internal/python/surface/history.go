package surface

import (
	"context"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/gitread"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// historyTimeout bounds one look into a checkout's history.
const historyTimeout = 3 * time.Second

// HasHistory reports whether the tree is a git checkout.
func (t *Python) HasHistory() bool {
	_, ok := t.entries(t.Dir)[".git"]
	return ok
}

// Before returns the source of a module as it last was with a definition of
// name, if the tree is a git checkout whose history has that. An installed
// host is one, and has every version that it was updated from.
func (t *Python) Before(module, name string) ([]byte, bool) {
	if !t.HasHistory() {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(context.Background(), historyTimeout)
	defer cancel()
	git := func(args ...string) ([]byte, error) { return gitread.Command(ctx, t.Dir, args...).Output() }
	stem := strings.ReplaceAll(module, ".", "/")
	files := []string{stem + ".py", stem + "/__init__.py"}
	definition := "-G^((async )?def |class )?" + name + `[ (:=]`
	commit, err := git("log", "-1", "--format=%H", "--no-textconv", "--no-ext-diff", "--no-renames", definition, "--", files[0], files[1])
	if err != nil || len(commit) == 0 {
		return nil, false
	}
	for _, file := range files {
		if src, err := git("cat-file", "blob", strings.TrimSpace(string(commit))+"^:"+file); err == nil {
			return src, true
		}
	}
	return nil, false
}

// Text returns the source of a module.
func (t *Python) Text(module string) ([]byte, bool) {
	m := t.Module(module)
	if m == nil || m.File == "" {
		return nil, false
	}
	src, err := walk.Read(m.File, nil, syntax.MaxFileSize)
	return src, err == nil
}
