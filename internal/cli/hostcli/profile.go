package hostcli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/distribution"
	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/cli"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

// A profileRun is one run of a "hermes profile" command.
type profileRun struct {
	*app
	name                           string
	alias, force, forceConfig, yes bool
}

func newProfileCommand(app *app) *cobra.Command {
	r := &profileRun{app: app}
	install := r.command("install SOURCE", "Install a profile from a folder or git URL", r.install)
	install.Example = "  hermes profile install ./research-bot\n  hermes profile install github.com/OWNER/REPO --name research --alias"
	install.Flags().StringVar(&r.name, "name", "", "call the profile `NAME` instead of what its manifest says")
	install.Flags().BoolVar(&r.alias, "alias", false, "write a command ~/.local/bin/NAME that runs the profile")
	install.Flags().BoolVar(&r.force, "force", false, "install over an existing profile; its memories, sessions and secrets stay")
	install.Flags().BoolVarP(&r.yes, "yes", "y", false, "do not ask after the preview")
	update := r.command("update NAME", "Fetch a profile's source again and install it", r.update)
	update.Flags().BoolVar(&r.forceConfig, "force-config", false, "replace config.yaml too")
	update.Flags().BoolVarP(&r.yes, "yes", "y", false, "do not ask after the preview")
	update.Example = "  hermes profile update research\n  hermes profile update research --force-config --yes"
	info := r.command("info NAME", "Show the manifest of an installed profile", r.info)
	info.Example = "  hermes profile info research"
	update.ValidArgsFunction, info.ValidArgsFunction = cli.FirstOnly(cli.CompleteProfiles), cli.FirstOnly(cli.CompleteProfiles)

	cmd := &cobra.Command{
		Use:     "profile",
		Short:   "Install, update and describe shared profiles",
		Example: "  hermes profile install ./research-bot\n  hermes profile update research",
	}
	cmd.AddCommand(install, update, info)
	return cmd
}

// command reports failures as Hermes's profile commands do: on stdout, with exit code 1.
func (r *profileRun) command(use, short string, run func(context.Context, string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			ctx, stop := untilSignal()
			defer stop()
			if err := run(ctx, args[0]); err != nil {
				r.say("Error: %s", asSentence(secret.Addresses(err.Error())))
				return cli.ErrProblems
			}
			return nil
		},
	}
}

func (r *profileRun) install(ctx context.Context, source string) error {
	plan, err := prepareProfile(ctx, distribution.Options{Source: source, Name: r.name})
	if err != nil {
		return err
	}
	defer plan.Close()
	m := plan.Manifest
	if plan.Exists && !r.force {
		return fmt.Errorf("profile '%s' already exists at %s. Use `hermes profile update` to upgrade in place, or pass --force to overwrite", m.Name, plan.Target.Dir)
	}
	r.preview(plan)
	if !r.agreed(ctx, "Proceed with install?") {
		r.say("Install cancelled.")
		return nil
	}
	if err := r.apply(ctx, plan, "✓ Installed '%s' v%s"); err != nil {
		return err
	}
	if len(m.Env) > 0 {
		r.say("  Next: copy .env.EXAMPLE to .env and fill in required keys:\n    %s", filepath.Join(plan.Target.Dir, ".env.EXAMPLE"))
	}
	if r.alias {
		file, err := os.Executable()
		if err == nil {
			file, err = plan.WriteAlias(file)
		}
		if err != nil {
			r.say("  No alias was written: %s", err)
		} else {
			r.say("  Alias: %s", file)
		}
	}
	r.say("\n  Use with:      hermes -p %s chat", m.Name)
	return nil
}

func (r *profileRun) update(ctx context.Context, name string) error {
	h, current, err := installedProfile(name)
	switch {
	case errors.Is(err, distribution.ErrNoManifest):
		return fmt.Errorf("profile '%s' is not a distribution (no distribution.yaml); only one from `hermes profile install` can be updated", h.Profile)
	case err != nil:
		return err
	case current.Source == "":
		return fmt.Errorf("profile '%s' has no recorded source; run `hermes profile install SOURCE --name %[1]s --force`", h.Profile)
	}
	plan, err := prepareProfile(ctx, distribution.Options{Source: current.Source, Name: h.Profile, KeepConfig: !r.forceConfig})
	if err != nil {
		return err
	}
	defer plan.Close()
	r.say("\nUpdate '%s' from: %s\n  Currently at version %s", h.Profile, secret.Addresses(current.Source), current.Version)
	if r.forceConfig {
		r.say("  --force-config set: config.yaml WILL be overwritten.")
	} else {
		r.say("  config.yaml will be preserved (pass --force-config to overwrite).")
	}
	r.preview(plan)
	if !r.agreed(ctx, "Proceed?") {
		r.say("Update cancelled.")
		return nil
	}
	return r.apply(ctx, plan, "✓ Updated '%s' → v%s")
}

func (r *profileRun) info(_ context.Context, name string) error {
	h, m, err := installedProfile(name)
	if errors.Is(err, distribution.ErrNoManifest) {
		r.say("Profile '%s' is not a distribution (no distribution.yaml).", h.Profile)
		return nil
	} else if err != nil {
		return err
	}
	r.say("\nDistribution: %s\nVersion:      %s", m.Name, m.Version)
	r.sayIfSet("Description:  %s", m.Description)
	r.sayIfSet("Author:       %s", m.Author)
	r.sayIfSet("License:      %s", m.License)
	r.sayIfSet("Requires:     Hermes %s", m.HermesRequires)
	r.sayIfSet("Source:       %s", secret.Addresses(m.Source))
	r.sayIfSet("Installed:    %s", m.InstalledAt)
	if len(m.Env) > 0 {
		r.say("\nEnvironment variables:")
	}
	for _, v := range m.Env {
		r.say("  %s (%s)%s", v.Name, v.Need(), afterDash(v.Description))
		if v.Default != nil {
			r.say("      default: %s", *v.Default)
		}
	}
	r.say("")
	return nil
}

func installedProfile(name string) (home.Home, *distribution.Manifest, error) {
	root, err := home.Root()
	if err != nil {
		return home.Home{}, nil, err
	}
	homes, err := home.Profiles(root)
	if err != nil {
		return home.Home{}, nil, err
	}
	var names []string
	for _, h := range homes {
		if strings.EqualFold(h.Profile, strings.TrimSpace(name)) {
			m, err := distribution.ReadManifest(h.Dir)
			return h, m, err
		}
		names = append(names, h.Profile)
	}
	return home.Home{}, nil, fmt.Errorf("profile '%s' does not exist. There are: %s", name, strings.Join(names, ", "))
}

func prepareProfile(ctx context.Context, opts distribution.Options) (plan *distribution.Plan, err error) {
	if opts.Root, err = home.Root(); err != nil {
		return nil, err
	}
	if hermes, ok := checkout.Find(); ok {
		opts.HermesVersion = hermes.Version
	}
	return distribution.Prepare(ctx, opts)
}

// apply installs the plan. success is the format of the first line, given name and version.
func (r *profileRun) apply(ctx context.Context, plan *distribution.Plan, success string) error {
	backup, err := plan.Apply(ctx)
	if err != nil {
		return err
	}
	r.say("\n"+success, plan.Manifest.Name, plan.Manifest.Version)
	r.say("  Profile path: %s", plan.Target.Dir)
	r.sayIfSet("  Replaced and removed files are kept in: %s", backup)
	if len(plan.Jobs) > 0 {
		r.say("  New cron jobs are paused. Review them in Hermes Agent:  hermes -p %s cron list", plan.Manifest.Name)
	}
	return nil
}

// agreed asks unless --yes was given.
func (r *profileRun) agreed(ctx context.Context, question string) bool {
	return r.yes || r.ask(ctx, r.stdout, "\n"+question)
}

// say prints a line. Only the format can break it: the arguments stay text.
func (r *profileRun) say(format string, args ...any) {
	escaped := make([]any, len(args))
	for i, arg := range args {
		escaped[i] = report.Escape(fmt.Sprint(arg))
	}
	fmt.Fprintf(r.stdout, format+"\n", escaped...)
}

func (r *profileRun) sayIfSet(format, value string) {
	if value != "" {
		r.say(format, value)
	}
}

func afterDash(text string) string {
	if text == "" {
		return ""
	}
	return " — " + text
}

// asSentence capitalises a message as Hermes does, unless it starts with the name of a file or of git.
func asSentence(message string) string {
	word, _, _ := strings.Cut(message, " ")
	if word == "" || word == "git" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" {
		return message
	}
	return strings.ToUpper(message[:1]) + message[1:]
}
