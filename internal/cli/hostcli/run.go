package hostcli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/agent/chat"
	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/window"
)

// installation is a home and what was found for it. Nothing has run yet.
type installation struct {
	*discover.Inventory
	home     home.Home
	checkout *checkout.Checkout
	oldPaths *window.Report // see app.oldPaths
}

func (app *app) findInstallation() (*installation, error) {
	h, err := home.Select(app.profile)
	if err != nil {
		return nil, err
	}
	found, _ := checkout.Find()
	return &installation{Inventory: discover.Find(h, found), home: h, checkout: found}, nil
}

// withPlugins loads the enabled plugins for real, calls use, and ends them, also after a signal.
// The model serves the plugins' own calls, and may be nil.
func (app *app) withPlugins(in *installation, model *chat.Model, use func(context.Context, *host.Host) error) error {
	oldPaths, err := app.oldPaths(in)
	if err != nil {
		return err
	}
	ctx, stop := untilSignal()
	defer stop()
	opts := host.Options{
		Home: in.home, Config: in.Config, Launch: in.launcher(oldPaths), SetConfig: in.home.SetSetting,
		Warn: func(plugin, message string) {
			if ctx.Err() == nil { // after a signal every call fails, through no fault of the plugin
				app.remark("%s: %s", plugin, message)
			}
		},
	}
	if model != nil {
		opts.Complete = model.Complete
	}
	h := host.New(opts)
	defer h.Close()
	if err = app.load(ctx, in, h, model); ctx.Err() == nil {
		if app.reportLoad(in, h); err == nil {
			err = use(ctx, h)
		}
	}
	if got, ok := errors.AsType[signalled](context.Cause(ctx)); ok {
		app.exitCode = signalBase + int(got)
		return nil
	}
	return err
}

// reportLoad names each plugin that the user expects and will not get, with the reason.
func (app *app) reportLoad(in *installation, h *host.Host) {
	for _, warning := range in.Warnings {
		app.remark("%s", warning)
	}
	for _, p := range in.Plugins {
		wanted := slices.Contains(in.Config.Enabled, p.Key) || slices.Contains(in.Config.Enabled, p.Name)
		if wanted && (p.State == discover.Invalid || p.State == discover.Incompatible) {
			app.remark("%s is not loaded: %s", p.Key, p.Reason)
		}
	}
	failed := false
	for _, p := range h.Plugins() {
		if p.Failure != nil {
			app.remark("%s failed to load: %s", p.Key, p.Failure.Summary())
			failed = true
		}
		for _, warning := range slices.Concat(p.Warnings, in.oldPaths.Remarks(in.oldPaths.Of(p.Key))) {
			app.remark("%s: %s", p.Key, warning)
		}
		if len(p.Inconclusive) > 0 {
			app.remark("%s may not work: it uses %s, which only a real Hermes has", p.Key, p.Inconclusive[0])
		}
	}
	if failed {
		app.remark("'hermes plugins list' says more, and 'hermes plugins compat' finds imports of moved code")
	}
}

// remark writes one line to stderr, so that no plugin's text can pass for a line of ours.
func (app *app) remark(format string, args ...any) {
	app.console.Note("hermes: %s", report.Escape(fmt.Sprintf(format, args...)))
}
