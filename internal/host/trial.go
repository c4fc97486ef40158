package host

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hermes-compat/hermes-compat/internal/discover"
	"github.com/hermes-compat/hermes-compat/internal/home"
	"github.com/hermes-compat/hermes-compat/internal/protocol"
)

// largestCopied is the size above which a trial links to a file instead of copying it: such a file is data, like a model.
const largestCopied = 8 << 20

// Trial loads a copy of a plugin alone, in a throw-away home, and ends it again.
// The plugin's runner blocks network use, child processes and writes elsewhere.
// That guards against accidents; it is no sandbox.
func Trial(ctx context.Context, opts Options, found *discover.Plugin) *Plugin {
	scratch, dir, err := prepareTrial(found)
	defer removeTrial(scratch)
	if err != nil {
		failure := &protocol.Failure{Stage: "start", Message: "it could not be copied for a trial load: " + err.Error()}
		return &Plugin{Plugin: found, Loaded: protocol.Loaded{Failure: failure}}
	}
	// The plugin reads its real settings and variables, and changes none.
	env := homeEnv(opts.Home)
	hermesHome := filepath.Join(scratch, ".hermes")
	opts.Home, opts.SetConfig, opts.Complete = home.Home{Profile: opts.Home.Profile, Dir: hermesHome, Root: hermesHome}, nil, nil

	h := New(opts)
	h.trial, h.defaults = scratch, env
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		h.env = append(h.env, name+"="+scratch)
	}
	for _, name := range []string{"TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"} {
		h.env = append(h.env, name+"="+filepath.Join(scratch, "tmp"))
	}
	defer h.Close()
	return h.load(ctx, found, dir)
}

// prepareTrial makes the throw-away home, and returns it with the folder to load from.
func prepareTrial(found *discover.Plugin) (scratch, dir string, err error) {
	if scratch, err = os.MkdirTemp("", "hermes-trial-"); err != nil {
		return "", "", err
	}
	scratch = home.Resolve(scratch)
	plugins := filepath.Join(scratch, ".hermes", "plugins")
	for _, folder := range []string{plugins, filepath.Join(scratch, "tmp")} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return scratch, "", err
		}
	}
	// An installed package, and a plugin that is part of Hermes, are imported where they are.
	if found.Package != nil || found.Source == discover.Bundled {
		return scratch, found.Dir, nil
	}
	// A plugin in a category keeps its depth, since it may reach shared code by a relative path.
	parent := filepath.Dir(found.Dir)
	if root := filepath.Dir(parent); filepath.Base(root) == "plugins" && filepath.Base(parent) != "plugins" {
		copyShared(root, plugins, parent)
		plugins = filepath.Join(plugins, filepath.Base(parent))
		if err := os.MkdirAll(plugins, 0o700); err != nil {
			return scratch, "", err
		}
	}
	copyShared(parent, plugins, found.Dir)
	dir = filepath.Join(plugins, filepath.Base(found.Dir))
	return scratch, dir, copyPlugin(home.Resolve(found.Dir), dir)
}

// copyShared copies the code that plugins keep beside them: Python files, and
// folders named like _common. A plugin that needs what could not be copied says so itself.
func copyShared(from, to, except string) {
	entries, _ := os.ReadDir(from)
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(from, name)
		if path != except && name != "__pycache__" && (name[0] == '_' || filepath.Ext(name) == ".py") {
			_ = copyPlugin(home.Resolve(path), filepath.Join(to, name))
		}
	}
}

func copyPlugin(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(to, path[len(from):])
		switch name := entry.Name(); {
		case entry.IsDir() && path != from && (name == ".git" || name == "__pycache__"):
			return filepath.SkipDir
		case entry.IsDir() && path != from && (name == "node_modules" || name == ".venv" || name == "venv"):
			_ = os.Symlink(path, target) // where links are not allowed, the trial does without
			return filepath.SkipDir
		case entry.IsDir():
			return os.MkdirAll(target, 0o700)
		case entry.Type()&fs.ModeSymlink != 0:
			return os.Symlink(home.Resolve(path), target)
		case !entry.Type().IsRegular():
			return nil
		}
		info, err := entry.Info()
		if err != nil || info.Size() > largestCopied && os.Symlink(path, target) == nil {
			return err
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return fmt.Errorf("reading %s: %w", entry.Name(), err)
		}
		return os.WriteFile(target, text, info.Mode().Perm()|0o600)
	})
}

func removeTrial(scratch string) {
	if scratch == "" || os.RemoveAll(scratch) == nil {
		return
	}
	// The plugin has made a folder read-only.
	_ = filepath.WalkDir(scratch, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(scratch) // what is left is in the system's temporary folder
}
