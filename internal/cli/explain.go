package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/check/settings"
	"github.com/hermes-compat/hermes-compat/internal/cli/explain"
)

func newExplainCommand(app *app) *cobra.Command {
	var manifests manifestFlag
	cmd := &cobra.Command{
		Use:   "explain NAME",
		Short: "Say where a name went, and on what evidence",
		Long: `Say where a name went, on what evidence, and which import to write.

NAME is a dotted path, module:name, Class.member, a bare name, a module, an import
statement, or a pasted ImportError, ModuleNotFoundError, AttributeError or TypeError.

Exit codes: 0 the manifests know the name, 1 they do not, 2 the job could not be done.`,
		Example: `  hermes-compat explain tools.approval.set_current_session_key
  hermes-compat explain connect
  hermes-compat explain "ImportError: cannot import name 'connect' from 'hermes_cli.kanban_db'"`,
		// A message that is pasted without quotes arrives as several words.
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			// Settings that are overruled are not read, so a fault in them stops nothing.
			var project settings.Settings
			if !NamesManifests(manifests) {
				var err error
				if project, err = settings.Find("."); err != nil {
					return err
				}
			}
			set, err := moveset.Choose(manifests, project.Manifests, moveset.Load)
			if err != nil {
				return err
			}
			app.mentionDoubts(set.Manifests()...)
			text, known, err := explain.Answer(set, strings.Join(args, " "))
			if err != nil {
				return usageError(cmd, err)
			}
			if _, err := io.WriteString(app.stdout, text); err != nil {
				return err
			}
			if !known {
				return ErrProblems
			}
			return nil
		},
	}
	manifests.addTo(cmd)
	return cmd
}
