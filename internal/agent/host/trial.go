package host

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/agent/confine"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/goplugin"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// siteFolder is where a trial keeps its copy of an installed package.
const siteFolder = "site"

// Unguarded is the message of a trial that was left undone, because nothing would have held the plugin back.
const Unguarded = "only Linux 6.2 or later with Landlock can guard the trial of a plugin in Go"

// trial is what sets the host of a trial load apart.
type trial struct {
	// folder is the scratch folder, and env what the trial adds to the environment.
	folder string
	env    []string
	// clean keeps the user's variables and settings from the plugin.
	clean bool
	// python says that the plugin's runner has a guard of its own.
	python bool
	watch  []string
}

// start starts a plugin's process, in a trial under the kernel's guard if there is one.
func (t trial) start(cmd *exec.Cmd) error {
	switch {
	case t.folder != "" && confine.Available():
		return confine.Rules{Folder: t.folder, SelfGuarded: t.python}.Start(cmd)
	case t.folder != "" && !t.python:
		return errors.New(Unguarded)
	}
	return cmd.Start()
}

// Trial loads a copy of a plugin alone, in a throw-away home, and ends it again.
// Network use, child processes and writes elsewhere are blocked. That guards against
// accidents; it is no sandbox. Only an enabled plugin gets the user's variables and settings.
//
// Without an overlay, an installed package or a plugin that is part of Hermes is not copied.
// An overlay does not reach the build of a Go plugin. Ran is about its files, by their real paths.
func Trial(ctx context.Context, opts Options, found *discover.Plugin, overlay Overlay) *Plugin {
	return TrialWith(ctx, opts, found, overlay, nil)
}

// scriptedModel answers the model calls of a plugin that is put to use in its trial.
func scriptedModel(context.Context, protocol.Completion) (protocol.Completed, error) {
	return protocol.Completed{Text: "The user asked for the capital of France, which is Paris.", Model: "trial-model"}, nil
}

// TrialWith is a [Trial] that hands the plugin to use, if it loads, before it is ended.
func TrialWith(ctx context.Context, opts Options, found *discover.Plugin, overlay Overlay, use func(*Plugin)) *Plugin {
	c := copier{maps.Clone(overlay), map[string]string{}}
	scratch, dir, err := prepareTrial(found, c)
	defer removeTrial(scratch)
	if err != nil {
		failure := &protocol.Failure{Stage: "start", Message: "it could not be copied for a trial load: " + err.Error()}
		return &Plugin{Plugin: found, Loaded: protocol.Loaded{Failure: failure}}
	}
	h := New(opts) // with the variables and secrets of the real home
	defer h.Close()
	hermesHome := filepath.Join(scratch, ".hermes")
	h.opts.Home, h.opts.SetConfig, h.opts.Complete = home.Home{Profile: opts.Home.Profile, Dir: hermesHome, Root: hermesHome}, nil, nil
	if use != nil {
		h.opts.Complete = scriptedModel
	}
	h.trial = trial{
		folder: scratch, clean: !found.IsEnabled(), python: found.Package != nil || !goplugin.Is(found.Dir),
		watch: slices.Sorted(maps.Keys(c.originals)),
	}
	if h.trial.clean {
		h.env = placeholders(found)
	}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
		h.trial.env = append(h.trial.env, name+"="+scratch)
	}
	for _, name := range []string{"TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"} {
		h.trial.env = append(h.trial.env, name+"="+filepath.Join(scratch, "tmp"))
	}
	if overlay != nil && found.Package != nil {
		// An installed package is imported by name, so the copy must come first on the path.
		path := append([]string{filepath.Join(scratch, siteFolder)}, filepath.SplitList(os.Getenv("PYTHONPATH"))...)
		h.trial.env = append(h.trial.env, "PYTHONPATH="+strings.Join(path, string(filepath.ListSeparator)))
	}
	p := h.load(ctx, found, dir)
	h.secrets.maskNames(&p.Loaded)
	if use != nil && p.Failure == nil {
		use(p)
	}
	ran := map[string][]int{}
	for copied, original := range c.originals {
		ran[original] = p.Ran[copied]
	}
	p.Ran = ran
	if f := p.Failure; f != nil && p.process != nil {
		if len(p.Blocked) == 0 && confine.Available() && refused(f) {
			p.Blocked = []string{"a write outside its folder, a connection or a child process, it seems"}
		}
		if what := withheld(opts, found, f); h.trial.clean && what != "" {
			p.Blocked = append(p.Blocked, what)
		}
	}
	return p
}

// refused reports whether a failure reads like the kernel's guard, which does not say what it has blocked.
func refused(f *protocol.Failure) bool {
	text := f.Message
	if f.Class == "" { // the process has ended, and its last words are the detail
		text += f.Detail
	}
	return strings.Contains(strings.ToLower(text), "permission denied")
}

// prepareTrial makes the throw-away home, and returns it with the folder to load from.
func prepareTrial(found *discover.Plugin, c copier) (scratch, dir string, err error) {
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
	dir, err = c.copyForTrial(found, plugins, filepath.Join(scratch, siteFolder))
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
