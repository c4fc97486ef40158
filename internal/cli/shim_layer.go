package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/snapshot"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/hermes/layer"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

const shimDiffUsage = `print a patch for "git apply" in DIR, and write nothing`

func newShimAddCommand(app *app) *cobra.Command {
	var (
		flag        shimFlag
		from, notes string
		diff        bool
	)
	cmd := &cobra.Command{
		Use:   "add --manifest NAME|FILE [DIR]",
		Short: "Write the layer that keeps a manifest's old paths working",
		Long: `Write the layer that keeps a manifest's old paths working.

The layer is a marked block in each old module. The manifest goes into the release
notes as a block too, with the old paths that cannot be kept working. Each run
writes the layer anew, so give the same --from every time.

Exit codes: 0 done, 1 --diff found something to change, 2 the job could not be done.`,
		Example: `  hermes-compat shim add --manifest moves.yaml --diff
  hermes-compat shim add --manifest moves.yaml --from v1.4.0 .`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if notes != "" && (!filepath.IsLocal(notes) || filepath.Ext(notes) != ".md") {
				return usageError(cmd, errors.New("--notes takes a path that is relative to DIR, stays in it and ends in .md"))
			}
			project, err := app.openShim(cmd, flag, args)
			if err != nil {
				return err
			}
			plan, err := project.planFrom(from)
			if err != nil {
				return err
			}
			if err := project.planNotes(plan, notes); err != nil {
				return err
			}
			var lines []string
			for _, u := range plan.Unserved {
				lines = append(lines, fmt.Sprintf("%s: not kept working: %s", u.Move.From, u.Reason))
			}
			return app.carryOut(project, plan, diff, append(lines, fmt.Sprintf("Old paths: %d kept working, %d not.", len(plan.Served), len(plan.Unserved))))
		},
	}
	flag.addTo(cmd)
	cmd.Flags().StringVar(&from, "from", "", "restore deleted definitions from `OLD`, a folder or a git revision of DIR")
	cmd.Flags().StringVar(&notes, "notes", "COMPAT_MANIFEST.md", "the Markdown `FILE` in DIR that gets the release notes; empty for none")
	cmd.Flags().BoolVar(&diff, "diff", false, shimDiffUsage)
	return cmd
}

// planFrom plans the layer with the version that --from names.
func (p *shimProject) planFrom(from string) (plan *shim.Plan, err error) {
	if from == "" || disk.IsDir(from) {
		return p.planAdd(from)
	}
	ctx, stop := interruptible() // an interrupt must not leave the copy of a revision behind
	defer stop()
	old, err := snapshot.Open(ctx, from, p.dir)
	if err != nil {
		return nil, fmt.Errorf("--from %s is not a folder, nor a revision: %w", from, err)
	}
	plan, err = p.planAdd(old.Dir)
	if ctx.Err() != nil {
		err = errors.New("interrupted; nothing was written")
	}
	return plan, errors.Join(err, old.Close())
}

// planNotes adds the release notes to a plan, unless name is empty or is the manifest itself.
func (p *shimProject) planNotes(plan *shim.Plan, name string) error {
	if name == "" || isSameFile(p.manifest.File, filepath.Join(p.dir, name)) {
		return nil
	}
	file, err := shim.Markdown.Put(filepath.Join(p.dir, name), p.manifest.Name, plan.Notes(p.manifest))
	if file.Changes() {
		plan.Files = append(plan.Files, file)
	}
	return err
}

func newShimRemoveCommand(app *app) *cobra.Command {
	var (
		flag        shimFlag
		force, diff bool
	)
	cmd := &cobra.Command{
		Use:   "remove --manifest NAME|FILE [DIR]",
		Short: "Take the layer out again",
		Long: `Take the layer out again, leaving each file as it was before "shim add".

Changes made since, outside the marked blocks, stay. Before the manifest's removal
date this needs --force. HERMES_COMPAT_TODAY=YYYY-MM-DD stands in for the clock.

Exit codes: 0 done, 1 --diff found something to change, 2 the job could not be done.`,
		Example: `  hermes-compat shim remove --manifest moves.yaml --diff
  hermes-compat shim remove --manifest moves.yaml .`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			project, err := app.openShim(cmd, flag, args)
			if err != nil {
				return err
			}
			m := project.manifest
			today, err := shim.Today()
			if err != nil {
				return err
			}
			if today < m.Removal && !force && !diff {
				return fmt.Errorf("the old paths are promised until %s, and today is %s; wait, or give --force", m.Removal, today)
			}
			sources, err1 := project.planRemove()
			notes, err2 := shim.Markdown.Remove(project.dir, ".md", shim.Of(m.Name))
			if err := cmp.Or(err1, err2); err != nil {
				return err
			}
			plan, lines := &shim.Plan{Files: slices.Concat(sources, notes)}, []string{}
			if len(plan.Files) == 0 {
				lines = append(lines, fmt.Sprintf("%s has no layer for the manifest %q.", disk.DisplayPath(project.dir), m.Name))
			}
			lines = append(lines, layer.Leftovers(project.dir, sources)...)
			return app.carryOut(project, plan, diff, lines)
		},
	}
	flag.addTo(cmd)
	cmd.Flags().BoolVar(&force, "force", false, "remove the layer before the manifest's removal date")
	cmd.Flags().BoolVar(&diff, "diff", false, shimDiffUsage)
	return cmd
}

// carryOut writes a plan or prints it as a patch, and ends the summary in lines with its counts.
func (app *app) carryOut(project *shimProject, plan *shim.Plan, diff bool, lines []string) error {
	made, deleted := 0, 0
	for _, file := range plan.Files {
		if file.Before == nil {
			made++
		} else if file.After == nil {
			deleted++
		}
	}
	counts := fmt.Sprintf("%d changed, %d new, %d deleted.", len(plan.Files)-made-deleted, made, deleted)
	if !diff {
		if err := plan.Write(project.dir); err != nil {
			return err
		}
		return app.printLines(append(lines, "Files: "+counts))
	}
	terminal := report.DetectTerminal(app.stdout)
	for _, file := range plan.Files {
		name, err := filepath.Rel(project.dir, file.Path)
		if err != nil {
			return err
		}
		if err := report.Patch(app.stdout, patchOf(filepath.ToSlash(name), file), terminal); err != nil {
			return err
		}
	}
	for _, line := range append(lines, "Nothing was written. Files in the patch: "+counts) {
		fmt.Fprintln(app.stderr, report.Escape(line))
	}
	if len(plan.Files) > 0 {
		return ErrProblems
	}
	return nil
}

// patchOf marks a new or deleted file as patches do, by the name /dev/null.
func patchOf(name string, file shim.File) []byte {
	lines := strings.SplitN(string(rewrite.Diff(name, file.Before, file.After)), "\n", 3)
	if file.Before == nil {
		lines[0] = "--- /dev/null"
	} else if file.After == nil && len(lines) > 1 {
		lines[1] = "+++ /dev/null"
	}
	return []byte(strings.Join(lines, "\n"))
}
