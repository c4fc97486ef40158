package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/base/pull"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/installed"
	"github.com/hermes-compat/hermes-compat/internal/hermes/pluginreport"
)

func newUpdateCommand(app *app, profile *string) *cobra.Command {
	var flags scanFlags
	cmd := &cobra.Command{
		Use:   "update [NAME...]",
		Short: "Update plugins with git, keeping the fix and your own edits",
		Long: `Update the named plugins (default: all) that are git checkouts. For each, take
the fix back, fast-forward with your git, and fix it again in the same mode.
Your own edits, staged or not, are carried over. No plugin is run.

A plugin is left as it was if that cannot be done for certain, or if its new
version would be dead on load. If an update is cut short, run it again.

Exit codes: 0 all are up to date and have no error, 1 an error remains or there
is no such plugin, 2 one could not be updated.`,
		Example: `  hermes-compat plugins update
  hermes-compat plugins update calculator`,
		ValidArgsFunction: CompletePlugins,
		RunE: func(_ *cobra.Command, names []string) error {
			flags.profile = *profile
			return app.updatePlugins(&flags, names)
		},
	}
	flags.addEvidenceTo(cmd)
	return cmd
}

func (app *app) updatePlugins(flags *scanFlags, names []string) error {
	h, err := home.Select(flags.profile)
	if err != nil {
		return err
	}
	in, err := app.openInstallation(flags, []home.Home{h}, engine.Options{})
	if err != nil {
		return err
	}
	inventory := discover.Find(h, in.checkout)
	inventory.Plugins = append(inventory.Plugins, lostInUpdate(h, inventory)...)
	chosen := slices.DeleteFunc(slices.Clone(inventory.Plugins), func(p *discover.Plugin) bool { return len(names) > 0 || p.Source == discover.Bundled })
	for _, name := range names {
		p, err := pluginNamed(inventory, name)
		if err != nil {
			return err
		} else if p == nil {
			return notFound(app.stdout, inventory, name)
		}
		chosen = append(chosen, p)
	}

	ctx, stop := interruptible()
	defer stop()
	out := report.NewPrinter(app.stdout, flags.style(app.stdout).Fitted())
	seen, failed, changed := map[string]bool{}, 0, false
	for _, p := range chosen {
		repo := installed.Repository(p, h)
		if ctx.Err() != nil || repo != nil && seen[repo.Top] {
			continue
		} else if repo == nil {
			tell(out, p.Name, "not updated: it is no git checkout of its own, so install the new version as you installed this one")
			failed += min(len(names), 1)
			continue
		}
		seen[repo.Top] = true
		job := &pluginUpdate{in: in, repo: repo, dir: home.Resolve(p.Dir)}
		err := job.run(ctx)
		name := strings.Join(job.names(p), ", ")
		if err == nil {
			changed = changed || job.changed
			tell(out, name, job.outcome)
		} else {
			failed++
			tellFailure(out, name, repo, err, flags.pluginsCommand("update", p.Key))
		}
		for _, path := range job.copies {
			out.Wrapped("  ", "  ", report.Escape("A file was edited during an update, and is left so. What it held before is in "+path))
		}
		if err := out.Flush(); err != nil {
			return written(err)
		}
	}
	if ctx.Err() != nil {
		return fmt.Errorf("%w; run the same command again to go on", errInterrupted)
	}

	if err := in.check(); err != nil {
		return err
	}
	in.keep(func(p *installed.Plugin) bool {
		repo := installed.Repository(p.Plugin, h)
		return repo != nil && seen[repo.Top]
	})
	if len(chosen) == 0 {
		out.Sentence("No plugins are installed in " + h.Dir + ".")
	}
	overview := in.overview()
	overview.Lines = slices.DeleteFunc(overview.Lines, func(l pluginreport.Line) bool { return l.Standing == pluginreport.Sound })
	overview.Next = in.repair()
	if len(overview.Lines) > 0 && overview.Next.Command == nil {
		overview.Next = report.Step{Lead: "For the details, to send to a plugin's author:", Command: flags.pluginsCommand("compat")}
	}
	if changed {
		overview.Note = restartStep
	}
	out.EndBlock()
	overview.Print(out)
	switch err := out.Flush(); {
	case err != nil:
		return written(err)
	case failed > 0:
		return fmt.Errorf("%s could not be updated", report.Count(failed, "plugin"))
	case hasErrors(in.total(nil).Findings):
		return ErrProblems
	}
	return nil
}

func tell(out *report.Printer, name, text string) {
	out.Wrapped("", "  ", out.Paint(report.Bold, report.Escape(name)+":")+" "+report.Escape(text))
}

func tellFailure(out *report.Printer, name string, repo *pull.Repo, err error, again []string) {
	state := "not updated, and left as it was"
	if repo.CutShort() {
		state = "the update is half done"
	}
	tell(out, name, state+": "+strings.ReplaceAll(err.Error(), "\n", "; "))
	if refusal, ok := errors.AsType[*pull.Refusal](err); ok {
		out.Command(refusal.Command)
	} else if repo.CutShort() {
		out.Wrapped("  ", "  ", "Your edits are saved. Once that is cleared, this brings them back:")
		out.Command(again)
	}
}
