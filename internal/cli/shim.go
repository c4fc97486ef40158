package cli

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/hermes-compat/hermes-compat/internal/agent/standin"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/internal/hermes/layer"
	"github.com/hermes-compat/hermes-compat/internal/shim"
	"github.com/hermes-compat/hermes-compat/internal/shim/goshim"
	"github.com/hermes-compat/hermes-compat/internal/shim/pyshim"
	"github.com/hermes-compat/hermes-compat/manifest"
)

func newShimCommand(app *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "shim",
		Short: "Keep a library's old import paths working for a while, then remove them",
		Long: `Keep a library's old import paths working for a while, then remove them.

These commands are for the maintainer who moves symbols. One manifest drives the
whole window; docs/maintainers.md walks through it.`,
		Example: `  hermes-compat shim add --manifest moves.yaml --from v1.4.0 .
  hermes-compat shim remove --manifest moves.yaml .`,
	}
	cmd.AddCommand(
		newShimAddCommand(app),
		newShimLintCommand(app),
		newShimPolicyCommand(app),
		newShimRemoveCommand(app),
		newShimAuditCommand(app),
	)
	return cmd
}

// shimFlag is the --manifest of a shim command: exactly one, and no default.
type shimFlag string

func (f *shimFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(f), "manifest", "", "the `NAME|FILE` of the manifest that the layer serves (required)")
	completeFlag(cmd, "manifest", CompleteManifests)
	cmd.ValidArgsFunction = completeFolders
}

// shimProject is what a shim command works on.
type shimProject struct {
	// dir is absolute, with links resolved.
	dir      string
	manifest *manifest.Manifest
}

// openShim loads the manifest and finds the project: the one argument, or the working directory.
func (app *app) openShim(cmd *cobra.Command, flag shimFlag, args []string) (*shimProject, error) {
	if flag == "" {
		return nil, usageError(cmd, errors.New("name the manifest with --manifest NAME|FILE"))
	}
	m, err := moveset.Load(string(flag))
	if err != nil {
		return nil, err
	}
	app.mentionDoubts(m)
	given := "."
	if len(args) > 0 {
		given = args[0]
	}
	if !disk.IsDir(given) {
		return nil, fmt.Errorf("%s is not a folder; name the project's top folder", given)
	}
	dir, err := disk.RealPath(given)
	return &shimProject{dir: dir, manifest: m}, err
}

// planAdd plans the layer in the manifest's language. oldDir may be empty.
func (p *shimProject) planAdd(oldDir string) (*shim.Plan, error) {
	if p.manifest.Language == manifest.Go {
		return goshim.Add(p.dir, oldDir, p.manifest)
	}
	return pyshim.Add(p.dir, oldDir, p.manifest, layer.Options(p.manifest))
}

// planRemove plans the removal of the layer from the source files.
func (p *shimProject) planRemove() ([]shim.File, error) {
	if p.manifest.Language == manifest.Go {
		return goshim.Remove(p.dir, p.manifest)
	}
	inert, err := fs.Sub(standin.Files(), "hermes_standin/hermes-tree")
	if err != nil {
		return nil, err
	}
	return layer.Remove(p.dir, p.manifest, inert)
}
