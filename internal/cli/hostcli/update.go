package hostcli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/update"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// An updater is one run of "hermes update".
type updater struct {
	*app
	archive, sha256 string
	check, yes      bool
	// moves are the release's, once they have been read.
	moves *manifest.Set
}

func newUpdateCommand(app *app) *cobra.Command {
	u := &updater{app: app}
	cmd := &cobra.Command{
		Use:   "update --from FILE",
		Short: "Replace this program with the one in a release archive",
		Long: `Replace this program with the one in a release archive (.tar.gz or .zip).

It verifies the archive's checksum, says which plugins of any profile the release will
break, swaps the program, and rolls back if the new one does not start. It downloads
nothing, and never changes a plugin or a checkout of Hermes Agent.`,
		Example: `  hermes update --from hermes_1.1.0_linux_amd64.tar.gz --check
  hermes update --from hermes_1.1.0_linux_amd64.tar.gz`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			ctx, stop := untilSignal()
			defer stop()
			return u.run(ctx)
		},
	}
	cmd.Flags().StringVar(&u.archive, "from", "", "the release archive `FILE`")
	cmd.Flags().StringVar(&u.sha256, "sha256", "", "its checksum in `HEX` (default: from FILE.sha256 or checksums.txt beside it)")
	cmd.Flags().BoolVar(&u.check, "check", false, "only say which plugins will break; exit 1 if any will, or could not be checked")
	cmd.Flags().BoolVarP(&u.yes, "yes", "y", false, "do not ask before breaking plugins")
	return cmd
}

// newManifestsCommand and newCompatCommand serve the updaters of earlier releases, and are frozen.
func newManifestsCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use: update.ManifestsCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return update.AnswerManifests(app.stdout) },
	}
}

func newCompatCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use: update.CompatCommand + " FUNCTION", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return update.AnswerCompat(args[0], app.stdin, app.stdout)
		},
	}
}

func (u *updater) run(ctx context.Context) error {
	if u.archive == "" {
		return errors.New("name a release archive with --from FILE; this command updates the agent host of hermes-compat, not Hermes Agent")
	}
	target, stageIn := "", os.TempDir()
	if !u.check {
		program, err := os.Executable()
		if err == nil {
			target, err = update.Target(program)
		}
		if err != nil {
			return err
		}
		stageIn = filepath.Dir(target)
	}
	release, err := update.Open(ctx, u.archive, u.sha256, stageIn)
	if err != nil {
		return err
	}
	defer release.Close()
	u.say("The checksum matches. The archive holds %s.", release.Version)

	risky, err := u.assess(ctx, release)
	if err != nil {
		risky = true
		u.say("The plugins were not checked: %v", err)
	}
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted; nothing was changed")
	case u.check && risky:
		return cli.ErrProblems
	case u.check:
		return nil
	case risky && !u.agreed(ctx):
		u.say("Nothing was changed.")
		return cli.ErrProblems
	}

	if err := release.Install(ctx, target); err != nil {
		return err
	}
	u.say("Updated %s.", target)
	return u.passOnNotices(ctx, target)
}

// assess says what the release means for the plugins, and whether any will or may break.
func (u *updater) assess(ctx context.Context, release *update.Release) (risky bool, err error) {
	moves, err := release.Moves(ctx)
	if err != nil {
		return false, err
	}
	u.moves = moves
	homes, err := cli.AllHomes()
	if err != nil {
		return false, err
	}
	hermes, _ := checkout.Find()
	impacts, warnings, err := update.Assess(homes, hermes, moves)
	if err != nil {
		return false, err
	}
	for _, warning := range warnings {
		u.say("warning: %s", warning)
	}

	var breaking, broken, unchecked int
	for _, impact := range impacts {
		u.describe(impact, "will break", impact.Breaks)
		u.describe(impact, "is broken already", impact.Broken)
		u.describe(impact, "was not fully checked", impact.Unparsed)
		if impact.Unchecked != "" {
			u.say("%s is written in Go, and the release lists no moves in Go to check it against.", impact.Name)
		}
		breaking += min(len(impact.Breaks), 1)
		broken += min(len(impact.Broken), 1)
		unchecked += min(len(impact.Unparsed), 1)
	}
	var names []string
	for _, m := range moves.Manifests() {
		names = append(names, m.Name)
	}
	u.say("%s in %s, by the release's manifests (%s): %d will break, %d broken already, %d not fully checked.",
		report.Count(len(impacts), "plugin"), report.Count(len(homes), "profile"), strings.Join(names, ", "), breaking, broken, unchecked)
	if breaking+broken > 0 {
		u.say("After the update, the new release's hermes-compat rewrites what is certain: hermes-compat fix PLUGIN-FOLDER")
	}
	return breaking+unchecked > 0, nil
}

func (u *updater) describe(impact update.Impact, verdict string, findings []finding.Finding) {
	if len(findings) == 0 {
		return
	}
	var uses []string
	for _, use := range impact.Uses {
		uses = append(uses, fmt.Sprintf("%s in profile %s", use.State, use.Home.Profile))
	}
	u.say("%s %s (%s; %s)", impact.Name, verdict, strings.Join(uses, ", "), impact.Dir)
	for _, f := range findings {
		what := f.Message
		if f.Old != "" && !f.Rule.AboutMembers() {
			what = f.Old + " -> " + cmp.Or(f.New, "(removed)")
		}
		u.say("  %s:%d: %s", impact.Within(f.File), f.Line, what)
	}
}

// agreed asks a user at a terminal. A script is not held up: it has --check to stop on.
func (u *updater) agreed(ctx context.Context) bool {
	return u.yes || !u.atTerminal() || u.ask(ctx, u.stderr, "Update all the same?")
}

// passOnNotices runs after the swap, when this process is all that is left of the old release.
func (u *updater) passOnNotices(ctx context.Context, target string) error {
	lines, removed, err := update.Notices(ctx, target)
	if err != nil {
		return fmt.Errorf("the new program is installed, but the update did not finish: %w", err)
	}
	for _, line := range lines {
		u.say("%s", line)
	}
	if len(lines) > 0 && !removed {
		u.say("The old paths still work in this release.")
	}
	if err := u.noticeOldPaths(); err != nil {
		u.say("warning: the plugins' import paths were not checked: %v", err)
	}
	u.say("The update is complete.")
	return nil
}

// say prints a line. Names of plugins, and the new program's words, stay text.
func (u *updater) say(format string, args ...any) {
	fmt.Fprintln(u.stdout, report.Escape(fmt.Sprintf(format, args...)))
}
