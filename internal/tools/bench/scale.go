package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
)

// The usual sizes, and how many times larger the other side of each comparison is.
const (
	usualFiles    = 10_000
	usualRows     = 2_000
	usualFindings = 10_000
	growth        = 10
)

// A specimen says how to write inputs of any size in one language.
type specimen struct {
	language, builtin, file string
	// head starts a file, and each use adds one reference that builtin can rewrite.
	head, use string
	// clean is a file that has an import to look at, and no finding.
	clean string
	// row is a row of a manifest. Its arguments number a module and a name.
	row string
	// firstRowUse is a file with one reference to the row numbered 0.
	firstRowUse string
}

var (
	pythonSpecimen = specimen{
		language: "python", builtin: "hermes", file: "a.py",
		head:        "from tools import approval\n",
		use:         "def f%d():\n    return approval.set_current_session_key(None)\n",
		clean:       "from tools import approval\n\nprint(approval.check_dangerous_command)\n",
		row:         "  - {from: \"acme.old%[1]d:f%[2]d\", to: \"acme.new%[1]d:f%[2]d\"}\n",
		firstRowUse: "from acme.old0 import f0\n",
	}
	goSpecimen = specimen{
		language: "go", builtin: "go-std", file: "a.go",
		head:        "package a\n\nimport \"io/ioutil\"\n",
		use:         "\nfunc f%d() { ioutil.ReadAll(nil) }\n",
		clean:       "package a\n\nimport \"io\"\n\n// Once io/ioutil.\nvar _ = io.EOF\n",
		row:         "  - {from: \"acme.test/old%[1]d:F%[2]d\", to: \"acme.test/new%[1]d:F%[2]d\"}\n",
		firstRowUse: "package a\n\nimport \"acme.test/old0\"\n\nvar _ = old0.F0\n",
	}
)

// scaler makes the inputs for comparing the tool with itself on a tenth of the input.
type scaler struct {
	config
	scratch string
}

// atTenTimes grows each input in turn: the trees, the number of files, a manifest, and the findings of one file.
func atTenTimes(c config, scratch string) ([]comparison, error) {
	s := scaler{c, scratch}
	if err := os.Setenv("XDG_STATE_HOME", s.state()); err != nil {
		return nil, err
	}
	var list []comparison
	for i, tree := range c.trees {
		found, err := s.largeTree(tree, filepath.Join(scratch, "tree"+strconv.Itoa(i)))
		if err != nil {
			return nil, err
		}
		list = append(list, found...)
	}
	for _, lang := range []specimen{pythonSpecimen, goSpecimen} {
		list = append(list, s.manyFiles(lang), s.largeManifest(lang), s.largeFile(lang, "check"), s.largeFile(lang, "fix"))
	}
	return list, nil
}

func (s scaler) state() string { return filepath.Join(s.scratch, "state") }

func (s scaler) command(times int, verb, manifest, path string) command {
	return command{strconv.Itoa(times) + " times", []string{s.binary, verb, "--host", "none", "--manifest", manifest, path}}
}

// largeTree compares one copy of a Python tree with ten, in dir. It does so again
// with a manifest whose names no file uses, which shows what the tree alone costs.
func (s scaler) largeTree(tree, dir string) ([]comparison, error) {
	for i := range growth {
		if err := linkTree(tree, filepath.Join(dir, strconv.Itoa(i))); err != nil {
			return nil, err
		}
	}
	// Its module is one that Hermes's files import, so they are still parsed.
	unused := dir + ".yaml"
	rows := "version: 1\nname: unused\nlanguage: python\nmoves:\n  - {from: \"tools.approval:never_used\", to: \"tools.other:never_used\"}\n"
	if err := os.WriteFile(unused, []byte(rows), 0o600); err != nil {
		return nil, err
	}
	var list []comparison
	for _, manifest := range []string{pythonSpecimen.builtin, unused} {
		usual := s.command(1, "check", manifest, filepath.Join(dir, "0"))
		files, findings, err := tally(usual)
		if err != nil {
			return nil, err
		}
		title := fmt.Sprintf("check %s: %d files, %d findings", tree, files, findings)
		list = append(list, comparison{title: title, ours: s.command(growth, "check", manifest, dir), peer: usual, runs: s.runs})
	}
	return list, nil
}

// manyFiles checks small files that are parsed and have no finding, 100 to a folder. With no large
// file and nothing to report, any memory that the larger run needs beyond the other is for the tree.
func (s scaler) manyFiles(lang specimen) comparison {
	dir := filepath.Join(s.scratch, lang.language+"-files")
	c := comparison{
		title: fmt.Sprintf("check %d small %s files without findings", usualFiles, lang.language),
		ours:  s.command(growth, "check", lang.builtin, dir), peer: s.command(1, "check", lang.builtin, filepath.Join(dir, "0")), runs: s.runs,
	}
	c.prepare = sync.OnceValue(func() error {
		for i := range growth * usualFiles {
			path := filepath.Join(dir, strconv.Itoa(i/usualFiles), strconv.Itoa(i/100), strconv.Itoa(i)+lang.file)
			if err := writeLines(path, lang.clean, 0, nil); err != nil {
				return err
			}
		}
		files, findings, err := tally(c.peer)
		if err == nil && (files != usualFiles || findings != 0) {
			err = fmt.Errorf("%s: %d files were checked, with %d findings", c.title, files, findings)
		}
		return err
	})
	return c
}

// largeManifest checks one small file against manifests of two sizes.
func (s scaler) largeManifest(lang specimen) comparison {
	dir := filepath.Join(s.scratch, lang.language+"-rows")
	manifest := func(times int) string { return filepath.Join(dir, strconv.Itoa(times)+".yaml") }
	write := func(times int) error {
		head := "version: 1\nname: large\nlanguage: " + lang.language + "\nmoves:\n"
		return writeLines(manifest(times), head, times*usualRows, func(i int) string { return fmt.Sprintf(lang.row, i/10, i) })
	}
	c := comparison{
		title: fmt.Sprintf("check with a %s manifest of %d rows", lang.language, usualRows),
		ours:  s.command(growth, "check", manifest(growth), dir), peer: s.command(1, "check", manifest(1), dir), runs: s.runs,
	}
	c.prepare = func() error {
		if err := errors.Join(write(1), write(growth), writeLines(filepath.Join(dir, lang.file), lang.firstRowUse, 0, nil)); err != nil {
			return err
		}
		return expectFindings(c.peer, 1)
	}
	return c
}

// largeFile runs check or fix on one file of two sizes, written afresh for each round.
func (s scaler) largeFile(lang specimen, verb string) comparison {
	path := func(times int) string {
		return filepath.Join(s.scratch, lang.language+strconv.Itoa(times), lang.file)
	}
	write := func(times int) error {
		return writeLines(path(times), lang.head, times*usualFindings, func(i int) string { return fmt.Sprintf(lang.use, i) })
	}
	c := comparison{
		title: fmt.Sprintf("%s one %s file of %d findings", verb, lang.language, usualFindings),
		ours:  s.command(growth, verb, lang.builtin, path(growth)), peer: s.command(1, verb, lang.builtin, path(1)), runs: s.runs,
		prepare: func() error {
			if err := errors.Join(os.RemoveAll(s.state()), write(1), write(growth)); err != nil {
				return err
			}
			return expectFindings(s.command(1, "check", lang.builtin, path(1)), usualFindings)
		},
	}
	if verb == "fix" {
		// A fix that declined would look fast.
		c.confirm = func() error { return expectFindings(s.command(growth, "check", lang.builtin, path(growth)), 0) }
	}
	return c
}

// tally returns how many files a check reads, and how many findings it has.
func tally(check command) (files, findings int, err error) {
	output, err := check.output("--format", "json")
	if err != nil {
		return 0, 0, err
	}
	var report struct {
		Files    int
		Findings []struct{}
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return 0, 0, fmt.Errorf("reading the report of %s: %w", check.name, err)
	}
	return report.Files, len(report.Findings), nil
}

func expectFindings(check command, want int) error {
	_, got, err := tally(check)
	if err == nil && got != want {
		err = fmt.Errorf("%s has %d findings, not the %d that it was written to have", check.args[len(check.args)-1], got, want)
	}
	return err
}

// writeLines writes head and then n lines to a file, making its folder.
func writeLines(path, head string, n int, line func(i int) string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	fmt.Fprint(w, head)
	for i := range n {
		fmt.Fprint(w, line(i))
	}
	return errors.Join(w.Flush(), file.Close())
}

// linkTree gives the folder to the regular files of from: by hard links, or by copies where those are refused.
func linkTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		source, target := filepath.Join(from, name), filepath.Join(to, name)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", from, err)
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(target, 0o700)
		case !entry.Type().IsRegular() || os.Link(source, target) == nil:
			return nil
		}
		data, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		return os.WriteFile(target, data, 0o600)
	})
}
