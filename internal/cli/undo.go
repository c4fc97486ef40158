package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/base/backup"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

func newUndoCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:   "undo [PATH]",
		Short: "Restore what the last fix or upgrade changed",
		Long: `Restore what the last fix or upgrade changed at or below PATH (default: the
current folder). Run it again to go back one more. A file that was edited since
is left as it is, and named together with its backup.

Exit codes: 0 all restored, 1 a file was not restored, 2 there is nothing to
undo or the backups cannot be used.`,
		Example: `  hermes-compat undo my-plugin
  hermes-compat undo my-plugin/tools.py`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			path := "."
			if len(args) > 0 {
				path = args[0]
			}
			return app.undo(path)
		},
	}
}

func (app *app) undo(path string) error {
	if path == "" { // an unset shell variable must not undo the whole working directory
		return errors.New("the path is empty; name the file or folder that was fixed")
	}
	store, err := backup.OpenStore()
	if err != nil {
		return err
	}
	defer holdSignals(store)()
	outcome, err := store.Undo(path)
	if errors.Is(err, backup.ErrNothingToUndo) {
		return fmt.Errorf("%w: no backup covers %q; name the file or folder that was fixed", err, path)
	}

	// Even an undo that failed may have restored some files.
	var lines []string
	for _, file := range outcome.Done {
		lines = append(lines, disk.DisplayPath(file)+": restored")
	}
	for _, failure := range outcome.Failed {
		lines = append(lines, disk.DisplayPath(failure.Path)+": not restored: "+failure.Err.Error())
	}
	if writeErr := app.printLines(lines); err != nil || writeErr != nil {
		return errors.Join(err, writeErr)
	}
	if len(outcome.Failed) > 0 {
		return ErrProblems
	}
	return nil
}

// undoCommand returns the command that takes back a fix of paths, or nil if no single one does.
func undoCommand(paths []string) []string {
	if len(paths) == 1 {
		return []string{toolName, "undo", pathArgument(paths[0])}
	}
	folder, err := commonFolder(paths)
	if err != nil {
		return nil
	}
	return []string{toolName, "undo", pathArgument(disk.DisplayPath(folder))}
}
