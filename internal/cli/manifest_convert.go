package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func newManifestConvertCommand(app *app) *cobra.Command {
	var output, format string
	cmd := &cobra.Command{
		Use:   "convert NAME|FILE",
		Short: "Write a manifest as YAML, or as Markdown for release notes",
		Example: `  hermes-compat manifest convert compat_manifest.json -o moves.yaml
  hermes-compat manifest convert moves.yaml --to markdown`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: FirstOnly(CompleteManifests),
		RunE: func(cmd *cobra.Command, args []string) error {
			render, err := manifestRenderer(format, output)
			if err != nil {
				return usageError(cmd, err)
			}
			m, err := moveset.Load(args[0])
			if err != nil {
				return err
			}
			app.mentionDoubts(m)
			switch {
			case output == "" || output == "-":
				_, err = app.stdout.Write(render(m))
				return err
			case isSameFile(m.File, output):
				return fmt.Errorf("%s is the input, and would lose its comments and layout; name another output file", output)
			}
			if err := disk.Write(output, render(m)); err != nil {
				return fmt.Errorf("cannot write %s: %w", output, err)
			}
			return nil
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	cmd.Flags().StringVar(&format, "to", "", "the `FORMAT` to write, yaml or markdown (default: markdown for a FILE ending in .md, else yaml)")
	completeFlag(cmd, "to", completeWords("yaml", "markdown"))
	return cmd
}

func manifestRenderer(format, output string) (func(*manifest.Manifest) []byte, error) {
	if format == "" && strings.EqualFold(filepath.Ext(output), ".md") {
		format = "markdown"
	}
	switch format {
	case "", "yaml":
		return (*manifest.Manifest).YAML, nil
	case "markdown":
		return moveset.Markdown, nil
	}
	return nil, fmt.Errorf("--to takes yaml or markdown, not %q", format)
}

func isSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
