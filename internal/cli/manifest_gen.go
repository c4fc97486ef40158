package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/snapshot"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/golang/gen"
	"github.com/hermes-compat/hermes-compat/internal/golang/surface"
	"github.com/hermes-compat/hermes-compat/internal/hermes/scan"
	pygen "github.com/hermes-compat/hermes-compat/internal/python/gen"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// genOptions are the flags of "manifest gen".
type genOptions struct {
	repo, output, language, name, module string
	internal                             bool
}

func newManifestGenCommand(app *app) *cobra.Command {
	var opts genOptions
	cmd := &cobra.Command{
		Use:   "gen OLD NEW",
		Short: "Write the manifest that leads from one version of a library to another",
		Long: `Write the manifest that leads from one version of a library to another.

OLD and NEW are folders, Go module@versions, or with --repo git revisions. Their
source is read and never run. Each row records its evidence; a doubtful row, or
a changed signature, is marked manual. A summary goes to standard error.`,
		Example: `  hermes-compat manifest gen acme-1.4 acme-2.0 -o moves.yaml
  hermes-compat manifest gen v1.4.0 HEAD --repo .
  hermes-compat manifest gen github.com/golang/mock@v1.6.0 go.uber.org/mock@v0.2.0`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := opts.check(); err != nil {
				return usageError(cmd, err)
			}
			var m *manifest.Manifest
			var unread []string
			err := compareVersions(args[0], args[1], opts.repo, func(before, after *snapshot.Snapshot) (err error) {
				m, unread, err = opts.generate(before, after)
				return err
			})
			if err != nil {
				return err
			}
			return app.writeGenerated(m, unread, opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.repo, "repo", "", repoUsage)
	flags.StringVarP(&opts.output, "output", "o", "", "write to `FILE` instead of standard output")
	flags.StringVar(&opts.language, "language", "", "the `LANGUAGE` to compare, go or python (default: that of the files)")
	flags.StringVar(&opts.name, "name", "", "the manifest's `NAME` (default: NEW)")
	flags.StringVar(&opts.module, "module", "", "the import `PATH` of a Go tree that has no go.mod")
	flags.BoolVar(&opts.internal, "internal", false, "in Go, compare internal packages too, to move code within a module")
	completeFlag(cmd, "repo", completeFolders)
	completeFlag(cmd, "language", completeWords(string(manifest.Go), string(manifest.Python)))
	return cmd
}

func (o genOptions) check() error {
	if lang := manifest.Language(o.language); lang != "" && lang != manifest.Go && lang != manifest.Python {
		return fmt.Errorf("--language takes go or python, not %q", o.language)
	}
	if err := module.CheckImportPath(o.module); err != nil && o.module != "" {
		return fmt.Errorf("--module: %w", err)
	}
	if o.name != "" {
		if _, err := manifest.Parse("--name", (&manifest.Manifest{Name: o.name, Language: manifest.Go}).YAML()); err != nil {
			_, why, _ := strings.Cut(err.Error(), ": ")
			return fmt.Errorf("--name: %s", why)
		}
	}
	return nil
}

// generate compares two versions. unread describes the files that it had to leave out.
func (o genOptions) generate(before, after *snapshot.Snapshot) (m *manifest.Manifest, unread []string, err error) {
	lang, err := o.languageOf(before, after)
	if err != nil {
		return nil, nil, err
	}
	if lang == manifest.Go {
		m, unread, err = o.generateGo(before, after)
	} else {
		var gaps []pygen.Gap
		m, gaps, err = pygen.Compare(before.Dir, after.Dir, pygen.Options{AliasFile: scan.AliasFile})
		for _, gap := range gaps {
			unread = append(unread, gap.Module+" was not compared in full: "+gap.Reason)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	m.Name = cmp.Or(o.name, strings.TrimSpace(report.Escape(after.Label)))
	m.Description = fmt.Sprintf("Moves from %s to %s.", before.Label, after.Label)
	return m, unread, nil
}

func (o genOptions) generateGo(before, after *snapshot.Snapshot) (m *manifest.Manifest, unread []string, err error) {
	var trees []*surface.Go
	for _, version := range []*snapshot.Snapshot{before, after} {
		tree, err := surface.ReadGo(version.Dir, cmp.Or(version.Module, o.module), o.internal)
		if errors.Is(err, surface.ErrNoModulePath) {
			err = fmt.Errorf("%w; give that with --module PATH", err)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("cannot read %s: %w", version.Label, err)
		}
		if version.Module != "" {
			_, tree.Version, _ = strings.Cut(version.Label, "@")
		}
		for _, problem := range tree.Unread {
			unread = append(unread, version.Label+": "+problem.Error())
		}
		trees = append(trees, tree)
	}
	if len(trees[0].Packages) == 0 {
		return nil, nil, fmt.Errorf("%s has no Go package that another module could import, so there is nothing to compare; --internal compares its internal ones", before.Label)
	}
	return gen.Generate(trees[0], trees[1]), unread, nil
}

// languageOf returns the language to compare. Both versions must have source in
// it: against a wrong folder, every name would look removed.
func (o genOptions) languageOf(before, after *snapshot.Snapshot) (manifest.Language, error) {
	old, now := countSources(before.Dir), countSources(after.Dir)
	goFiles, pythonFiles := old[manifest.Go]+now[manifest.Go], old[manifest.Python]+now[manifest.Python]
	lang := manifest.Language(o.language)
	switch {
	case lang != "":
	case goFiles+pythonFiles == 0:
		return "", fmt.Errorf("neither %s nor %s holds Go or Python source", before.Label, after.Label)
	case before.Module != "" || after.Module != "" || goFiles >= 9*pythonFiles:
		lang = manifest.Go
	case pythonFiles >= 9*goFiles:
		lang = manifest.Python
	default:
		return "", fmt.Errorf("the two versions hold both Go and Python (%d and %d files); choose with --language go or --language python", goFiles, pythonFiles)
	}
	if old[lang] == 0 {
		return "", fmt.Errorf("%s holds no %s source; check OLD", before.Label, lang)
	}
	if now[lang] == 0 {
		return "", fmt.Errorf("%s holds no %s source; check NEW", after.Label, lang)
	}
	return lang, nil
}

// countSources counts a project's own files by language.
func countSources(dir string) map[manifest.Language]int {
	counts := map[manifest.Language]int{}
	// What cannot be listed is reported by whoever reads the tree.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return nil
		}
		switch name := entry.Name(); {
		case entry.IsDir() && (name[0] == '.' || slices.Contains([]string{"vendor", "testdata", "node_modules", "site-packages"}, name)):
			return fs.SkipDir
		case filepath.Ext(name) == ".go":
			counts[manifest.Go]++
		case filepath.Ext(name) == ".py":
			counts[manifest.Python]++
		}
		return nil
	})
	return counts
}

func (app *app) writeGenerated(m *manifest.Manifest, unread []string, opts genOptions) error {
	output := opts.output
	data := m.YAML()
	if _, err := manifest.Parse("generated", data); err != nil {
		// The rows are still worth having: a cycle takes a person to break it.
		unread = append(unread, "the manifest needs an edit before it loads: "+err.Error())
	}
	summary := countRows(m)
	switch {
	case len(m.Moves)+len(m.Changes) > 0:
		summary = "Rows: " + summary + "."
	case len(unread) > 0:
		summary = "Nothing moved or was removed in what could be compared."
	default:
		summary = "No differences: no name moved or was removed."
	}
	if m.Language == manifest.Go && len(m.Moves) == 0 && !opts.internal {
		summary += " Internal packages are compared only with --internal."
	}
	if output == "" || output == "-" {
		if _, err := app.stdout.Write(data); err != nil {
			return err
		}
	} else {
		if err := disk.Write(output, data); err != nil {
			return fmt.Errorf("cannot write %s: %w", output, err)
		}
		summary += " Wrote " + output + "."
	}
	for _, warning := range unread {
		app.warn(warning)
	}
	fmt.Fprintln(app.stderr, report.Escape(summary))
	return nil
}
