package hostcli

import (
	"context"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/agent/launch"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
	"github.com/hermes-compat/hermes-compat/internal/hermes/window"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// withManifestFlag gives a command --manifest.
func (app *app) withManifestFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringArrayVar(&app.manifests, "manifest", nil, "take the moves from `NAME|FILE`; repeatable (default: HERMES_COMPAT_MANIFEST, else hermes)")
	_ = cmd.RegisterFlagCompletionFunc("manifest", cli.CompleteManifests) // fails only without the flag
	return cmd
}

// oldPaths returns the installation's report by the manifests in use. It is made once.
func (app *app) oldPaths(in *installation) (*window.Report, error) {
	if in.oldPaths != nil {
		return in.oldPaths, nil
	}
	moves, err := cli.PluginMoves(app.manifests...)
	if err != nil {
		return nil, err
	}
	in.oldPaths, err = in.scan(moves)
	return in.oldPaths, err
}

func (in *installation) scan(moves *manifest.Set) (*window.Report, error) {
	today, err := shim.Today()
	if err != nil {
		return nil, err
	}
	w := window.Window{
		Evidence: engine.Options{Moves: moves, Host: cli.HostTree(in.checkout, moves)},
		Today:    today, Allow: in.Config.AllowDeprecatedImports,
	}
	return w.Scan(in.home, in.checkout, in.Inventory), nil
}

// launcher starts no process for a plugin that the window has closed on.
func (in *installation) launcher(r *window.Report) host.Launcher {
	start := launch.New(in.checkout, r.Evidence.Moves)
	return func(ctx context.Context, p *discover.Plugin) (*exec.Cmd, *protocol.Failure) {
		if reason := r.Of(p.Key).Skip(); reason != "" {
			return nil, &protocol.Failure{Stage: "start", Message: reason}
		}
		return start(ctx, p)
	}
}

// announce prints the report's summary, as the banner or the update notice, and saves the report.
func (app *app) announce(in *installation, r *window.Report, say func(format string, args ...any)) {
	lines := r.Lines()
	for i, line := range lines {
		if line = report.Escape(line); i < len(lines)-1 {
			say("⚠  %s", line)
		} else {
			say("   %s", line)
		}
	}
	app.save(in, r)
}

// save writes the report file. No command fails for want of it.
func (app *app) save(in *installation, r *window.Report) {
	if err := r.Save(in.home, time.Now()); err != nil {
		app.remark("the report on old import paths was not saved: %v", err)
	}
}

// noticeOldPaths prints the update notice. Unless the user names manifests, it goes by the new release's.
func (u *updater) noticeOldPaths() (err error) {
	moves := u.moves
	if cli.NamesManifests(u.manifests) {
		if moves, err = cli.PluginMoves(u.manifests...); err != nil {
			return err
		}
	}
	if moves == nil {
		return nil // the update has said that the plugins were not checked
	}
	in, err := u.findInstallation()
	if err != nil {
		return err
	}
	r, err := in.scan(moves)
	if err == nil {
		u.announce(in, r, u.say)
	}
	return err
}
