package hostcli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/chat"
	"github.com/hermes-compat/hermes-compat/internal/agent/pyrunner"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/window"
)

// The marks of a checkup's lines.
const (
	fine    = "✓"
	doubt   = "⚠"
	problem = "✗"
)

func newDoctorCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the home, the settings, Python and the plugins' import paths",
		Long: `Check the home, its config.yaml, the model's settings, the Hermes checkout,
Python, and whether an enabled plugin uses an old import path. It runs no plugin
and does not contact the model. It refreshes .plugin-compat-report.json.

Exit codes: 0 whatever it finds, as in Hermes, 2 the job could not be done. To
fail a script on old paths, use "hermes plugins compat".`,
		Example: `  hermes doctor
  hermes -p work doctor`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return app.doctor(cmd.Context()) },
	}
}

// A checkup collects the text of "hermes doctor".
type checkup struct {
	text     strings.Builder
	issues   int
	terminal report.Terminal
}

func (c *checkup) line(mark, format string, args ...any) {
	if mark != fine {
		c.issues++
	}
	c.text.WriteString(c.terminal.Wrap("  ", "    ", mark+" "+report.Escape(fmt.Sprintf(format, args...))))
}

func (app *app) doctor(ctx context.Context) error {
	in, err := app.findInstallation()
	if err != nil {
		return err
	}
	r, err := app.oldPaths(in)
	if err != nil {
		return err
	}
	c := checkup{terminal: report.DetectTerminal(app.stdout)}
	c.terminal.Width = report.Style{Terminal: c.terminal}.Fitted().Columns()
	c.settings(in)
	c.runtime(ctx, in, r)
	c.importPaths(r)
	if c.issues == 0 {
		c.text.WriteString("\nNo issues found.\n")
	} else {
		fmt.Fprintf(&c.text, "\nFound %s to address.\n", report.Count(c.issues, "issue"))
	}
	app.save(in, r)
	_, err = fmt.Fprint(app.stdout, c.text.String())
	return err
}

func (c *checkup) settings(in *installation) {
	c.text.WriteString("Home and settings\n")
	if !disk.IsDir(in.home.Dir) {
		c.line(doubt, "There is no folder %s; make it, or set HERMES_HOME", in.home.Dir)
	} else {
		c.line(fine, "Profile %s in %s", in.home.Profile, in.home.Dir)
	}
	for _, warning := range in.Warnings {
		c.line(doubt, "%s", warning)
	}
	for _, u := range in.Unreadable {
		c.line(doubt, "%s may hold plugins and cannot be read: %v", u.Path, u.Err)
	}
	if disk.IsFile(in.home.ConfigFile()) && len(in.Warnings) == 0 {
		c.line(fine, "config.yaml is in order")
	}
	model, err := chat.OpenModel(in.home)
	if err != nil {
		c.line(doubt, "No chat: %s", strings.Join(strings.Fields(strings.Split(err.Error(), ":\n")[0]), " "))
		return
	}
	c.line(fine, "Model %s is configured (not contacted)", model.Name)
	for _, warning := range model.Warnings {
		c.line(doubt, "%s", warning)
	}
}

func (c *checkup) runtime(ctx context.Context, in *installation, r *window.Report) {
	c.text.WriteString("\nHermes and Python\n")
	if in.checkout == nil {
		c.line(fine, "No Hermes checkout: plugins import the stand-in")
	} else {
		c.line(fine, "Hermes %s in %s", cmp.Or(in.checkout.Version, "of an unknown version"), in.checkout.Dir)
	}
	if cmd, failure := pyrunner.New(in.checkout, r.Evidence.Moves).Command(ctx); failure != nil {
		c.line(problem, "%s", failure.Message)
	} else {
		c.line(fine, "Python plugins run on %s", cmd.Path)
	}
}

func (c *checkup) importPaths(r *window.Report) {
	c.text.WriteString("\nPlugin import paths\n")
	before := c.issues
	for _, p := range slices.SortedStableFunc(slices.Values(r.Plugins), func(a, b window.Plugin) int { return urgency(a) - urgency(b) }) {
		if len(p.Hits) > 0 {
			gravest := slices.MinFunc(p.Hits, func(a, b window.Hit) int { return cmp.Compare(a.State, b.State) })
			mark := problem
			if gravest.State == window.Open {
				mark = doubt
			}
			c.line(mark, "%s: %s of old paths; %s", p.Key, report.Count(len(p.Hits), "use"), gravest)
		}
		for _, f := range p.Misfits {
			c.line(problem, "%s: %s:%d: %s", p.Key, f.File, f.Line, f.Message)
		}
		for _, f := range p.Unread {
			c.line(doubt, "%s: %s:%d: %s", p.Key, f.File, f.Line, f.Message)
		}
		for _, note := range p.Notes {
			c.line(doubt, "%s: %s", p.Key, note)
		}
	}
	if c.issues == before {
		c.line(fine, "No enabled plugin imports an old path (%s checked)", report.Count(len(r.Plugins), "plugin"))
	}
	for _, line := range r.Lines() {
		parts := []string{line}
		if len("  "+line) > c.terminal.Width { // so that the advice breaks between its commands, not in them
			parts = strings.SplitAfter(line, ". ")
		}
		for _, part := range parts {
			c.text.WriteString(c.terminal.Wrap("  ", "    ", report.Escape(strings.TrimSpace(part))))
		}
	}
}

// urgency is less for a plugin that is broken now than for any other.
func urgency(p window.Plugin) int {
	if len(p.Misfits) > 0 || slices.ContainsFunc(p.Hits, func(h window.Hit) bool { return h.State != window.Open }) {
		return 0
	}
	return 1
}
