package host

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/discover"
	"github.com/hermes-compat/hermes-compat/internal/home"
	"github.com/hermes-compat/hermes-compat/internal/protocol"
)

// siteFolder is where a trial keeps its copy of an installed package.
const siteFolder = "site"

// Trial loads a copy of a plugin alone, in a throw-away home, and ends it again.
// The plugin's runner blocks network use, child processes and writes elsewhere.
// That guards against accidents; it is no sandbox.
//
// Without an overlay, an installed package or a plugin that is part of Hermes is not copied.
// An overlay does not reach the build of a Go plugin.
func Trial(ctx context.Context, opts Options, found *discover.Plugin, overlay Overlay) *Plugin {
	scratch, dir, err := prepareTrial(found, overlay)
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
	if overlay != nil && found.Package != nil {
		// An installed package is imported by name, so the copy must come first on the path.
		path := append([]string{filepath.Join(scratch, siteFolder)}, filepath.SplitList(os.Getenv("PYTHONPATH"))...)
		h.env = append(h.env, "PYTHONPATH="+strings.Join(path, string(filepath.ListSeparator)))
	}
	defer h.Close()
	return h.load(ctx, found, dir)
}

// prepareTrial makes the throw-away home, and returns it with the folder to load from.
func prepareTrial(found *discover.Plugin, overlay Overlay) (scratch, dir string, err error) {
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
	dir, err = copyForTrial(found, overlay, plugins, filepath.Join(scratch, siteFolder))
	return scratch, dir, err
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
