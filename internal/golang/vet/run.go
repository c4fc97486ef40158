package vet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/golang/vet/unit"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// config is the part of the go command's description of a package that we use.
type config struct {
	ID           string
	Dir          string
	GoFiles      []string
	IgnoredFiles []string
	// VetxOnly marks a package that is only a dependency of those named.
	VetxOnly bool
	// Stdout and FixArchive are files to write. They came with Go 1.26.
	Stdout     string
	FixArchive string
}

// file is a source file that has findings.
type file struct {
	path     string
	src      []byte
	after    []byte // nil if nothing is fixable
	findings []finding.Finding
}

// run checks the package that the file at path describes.
func run(opts options, path string, stdout, stderr io.Writer) (code int, err error) {
	cfg, err := readConfig(path)
	if err != nil || cfg.VetxOnly {
		return exitOK, err
	}
	checker, err := unit.NewChecker(cfg.Dir, opts.manifests, func(name string) (*manifest.Manifest, error) { return findManifest(name, cfg.Dir) })
	if err != nil {
		return exitFailed, err
	}
	files, err := check(checker, cfg, opts.fix && !opts.json)
	if err != nil {
		return exitFailed, err
	}

	switch {
	case opts.json:
		// The go command reads the diagnostics and sets its own exit code.
		data, err := jsonReport(cfg.ID, files)
		if err != nil {
			return exitFailed, err
		}
		return exitOK, cfg.output(stdout, data)
	case opts.fix:
		// What is left is printed, but cannot fail the run: the go command
		// would drop the package's fixes.
		printFindings(stderr, files, func(f *finding.Finding) bool { return !f.Fixable })
		if opts.diff {
			return exitOK, cfg.output(stdout, patch(cfg.Dir, files))
		}
		return exitOK, writeArchive(cfg.FixArchive, files)
	case len(files) > 0:
		// Up to Go 1.25 the go command only relays the text and the failure.
		printFindings(stderr, files, func(*finding.Finding) bool { return true })
		return exitProblems, nil
	}
	return exitOK, nil
}

func readConfig(path string) (*config, error) {
	var cfg config
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &cfg)
	}
	if err == nil && (!filepath.IsAbs(cfg.Dir) || len(cfg.GoFiles) == 0) {
		err = errors.New("it lacks Dir or GoFiles")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a package description from go vet: %w\nTo check files, run 'hermes-compat check PATH'", path, err)
	}
	return &cfg, nil
}

// output writes to where the go command looks for the tool's standard output.
func (cfg *config) output(stdout io.Writer, data []byte) error {
	if cfg.Stdout != "" {
		return os.WriteFile(cfg.Stdout, data, 0o600)
	}
	_, err := stdout.Write(data)
	return err
}

// check returns the package's files that have something to report, or to fix.
func check(checker *unit.Checker, cfg *config, fixing bool) ([]file, error) {
	var files []file
	for _, path := range slices.Concat(cfg.GoFiles, cfg.IgnoredFiles) {
		if filepath.Ext(path) != ".go" {
			continue
		}
		src, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if original, cgo := unit.CgoOriginal(src); cgo {
			if original == "" {
				continue
			}
			// With -trimpath, cached output may name another checkout's folder.
			path = filepath.Join(cfg.Dir, filepath.Base(original))
			if src, err = os.ReadFile(path); err != nil {
				return nil, err
			}
		}
		findings, after := checker.Check(path, src)
		if len(findings) > 0 || fixing && after != nil { // a fix also rewrites what a baseline holds
			files = append(files, file{path: path, src: src, after: after, findings: findings})
		}
	}
	return files, nil
}
