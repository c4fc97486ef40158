package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/diagnose"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/pluginreport"
)

func newDoctorCommand(app *app, profile *string) *cobra.Command {
	var (
		flags      scanFlags
		ci, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "doctor [PATH|NAME]",
		Short: "Load one plugin, and check its manifest, registrations and imports",
		Long: `Give the plugin in a folder (default: the current one), or an installed one, a
trial load. Compare what it registers with its manifest, and add the findings
of "plugins compat". Then build its adapters and providers, and make the calls
that Hermes makes on them. Each works, needs its service or is inconclusive; or
it breaks the contract or fails, which are errors.

` + trialHelp + `

Exit codes: 0, or with --ci 1 if there is an error; 2 the job could not be done.`,
		Example: `  hermes-compat plugins doctor my-plugin
  hermes-compat plugins doctor --ci --host path/to/hermes-agent .`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: FirstOnly(orElse(CompletePlugins, cobra.ShellCompDirectiveDefault)),
		RunE: func(_ *cobra.Command, args []string) error {
			r, err := app.doctor(&flags, *profile, append(args, ".")[0])
			if err != nil {
				return err
			}
			if asJSON {
				err = report.IndentedJSON(app.stdout, r)
			} else {
				err = pluginreport.DoctorText(app.stdout, r, flags.style(app.stdout))
			}
			if err == nil && ci && len(r.Errors) > 0 {
				return ErrProblems
			}
			return written(err)
		},
	}
	flags.addEvidenceTo(cmd)
	cmd.Flags().BoolVar(&ci, "ci", false, "exit 1 if there is an error")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	return cmd
}

func (app *app) doctor(flags *scanFlags, profile, target string) (*pluginreport.Doctor, error) {
	c, err := app.openPluginSet(flags, profile)
	if err != nil {
		return nil, err
	}
	r := &pluginreport.Doctor{Path: target, Errors: []string{}, Warnings: []string{}, Extensions: []report.Extension{}}
	p, err := c.target(target)
	if err != nil {
		r.Errors = append(r.Errors, err.Error())
		return r, nil
	}
	ctx, stop := interruptible()
	defer stop()
	checkup, err := c.Doctor(ctx, p)
	if err != nil {
		return nil, err
	}
	r.Path, r.Plugin, r.Next = p.Dir, c.row(checkup.Diagnosis), nextFor(flags, checkup.Diagnosis)
	r.Plugin.Status = string(c.status(p)) // the doctor has a state of its own for it
	r.Errors, r.Warnings = append(r.Errors, checkup.Errors...), append(r.Warnings, checkup.Warnings...)
	r.Extensions = append(r.Extensions, checkup.Extensions...)
	r.OK = len(r.Errors) == 0 && checkup.Verdict == diagnose.Loaded
	return r, nil
}

// target returns the plugin in a folder, or else the installed one of that name.
func (c *pluginSet) target(target string) (*discover.Plugin, error) {
	dir, err := filepath.Abs(target)
	if err != nil {
		return nil, err
	}
	if !disk.IsDir(dir) {
		p, err := pluginNamed(c.Inventory, target)
		if p == nil && err == nil {
			err = fmt.Errorf("target not found: '%s' is neither a folder nor an installed plugin", target)
		}
		return p, err
	}
	for _, p := range c.Plugins {
		if p.Dir != "" && home.Resolve(p.Dir) == home.Resolve(dir) {
			return p, nil // its category and settings count too
		}
	}
	found := discover.InFolder(dir)
	if len(found) == 0 {
		return nil, fmt.Errorf("no valid manifest: there is no plugin.yaml in %s or directly below it; name the plugin's folder", dir)
	}
	if len(found) > 1 {
		var names []string
		for _, p := range found {
			names = append(names, filepath.Base(p.Dir))
		}
		return nil, fmt.Errorf("more than one manifest in %s; name one of its folders: %s", dir, strings.Join(names, ", "))
	}
	return found[0], nil
}
