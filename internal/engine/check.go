package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hermes-compat/hermes-compat/internal/finding"
	"github.com/hermes-compat/hermes-compat/internal/pymoves"
	"github.com/hermes-compat/hermes-compat/internal/walk"
)

// ErrNothingToCheck means that the paths hold no source of a language that the manifests describe.
var ErrNothingToCheck = errors.New("nothing to check")

// Check analyzes every source file under the paths. It fails if a path is missing, or with [ErrNothingToCheck].
func Check(opts Options) (*Result, error) {
	langs := languages(opts)
	if opts.Input != nil {
		return checkInput(opts, langs)
	}
	tree, err := walk.Find(opts.Paths, walkOptions(opts, langs))
	if err != nil {
		return nil, err
	}
	files := langs.sources(tree)
	if len(files) == 0 && len(tree.Problems) == 0 {
		return nil, nothingToCheck(opts, langs, tree.Skipped)
	}
	files = omit(files, opts.Omit, tree)
	shareNames(files)

	// Most files have nothing to report, and cost no more than a nil here.
	outcomes := make([]*outcome, len(files))
	var done atomic.Int64
	walk.Each(len(files), func() *worker { return newWorker(langs, opts.Rewrites) }, func(w *worker, i int) {
		if o := w.check(files[i]); !o.empty() {
			outcomes[i] = new(o)
		}
		if opts.Progress != nil {
			opts.Progress(int(done.Add(1)), len(files))
		}
	})

	result := &Result{Files: len(files), Languages: langs.among(files), Skipped: tree.Skipped}
	for _, problem := range tree.Problems {
		result.Findings = append(result.Findings, unreadable(problem.Name, problem.Err))
	}
	result.gather(slices.DeleteFunc(outcomes, func(o *outcome) bool { return o == nil }))
	return result, nil
}

// gather adds the files' outcomes to the result, and puts it in order.
func (r *Result) gather(outcomes []*outcome) {
	total := 0
	for _, o := range outcomes {
		total += len(o.findings)
	}
	r.Findings = slices.Grow(r.Findings, total)
	var seams []finding.Seam
	for _, o := range outcomes {
		r.Findings = append(r.Findings, o.findings...)
		r.Ignored += o.ignored
		seams = append(seams, o.seams...)
		if o.rewrite != nil {
			r.Rewrites = append(r.Rewrites, *o.rewrite)
		}
	}
	finding.Sort(r.Findings)
	nameSeams(r.Findings, seams)
}

// shareNames lets each name that is the end of its path use the path's memory.
// The list of files is the main thing that grows with the tree.
func shareNames(files []walk.File) {
	for i := range files {
		if f := &files[i]; strings.HasSuffix(f.Path, f.Name) {
			f.Name = f.Path[len(f.Path)-len(f.Name):]
		}
	}
}

const omitted = "excluded by the settings"

// omit moves the files that leave accepts to tree.Skipped.
func omit(files []walk.File, leave func(path string) bool, tree *walk.Tree) []walk.File {
	return slices.DeleteFunc(files, func(f walk.File) bool {
		left := leave != nil && leave(f.Path)
		if left {
			tree.Skipped = append(tree.Skipped, walk.Skipped{Name: f.Name, Reason: omitted})
		}
		return left
	})
}

func walkOptions(opts Options, langs languageList) walk.Options {
	options := walk.Options{
		Exclude: opts.Exclude,
		Want:    func(name string) bool { return langs.of(name) >= 0 && (!opts.RuntimeOnly || !isTestFile(name)) },
	}
	if opts.RuntimeOnly {
		options.SkipDir = pymoves.IsTestFolder
	}
	return options
}

func isTestFile(name string) bool {
	return pymoves.IsTestFile(name) || strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, ".pyi")
}

func nothingToCheck(opts Options, langs languageList, skipped []walk.Skipped) error {
	if len(langs) == 0 {
		return fmt.Errorf("%w: the manifests list no moves; name another with --manifest", ErrNothingToCheck)
	}
	next := "name a folder or file that holds some"
	if len(skipped) > 0 {
		next = fmt.Sprintf("%s was left out (%s); name it to check it", skipped[0].Name, skipped[0].Reason)
	}
	return fmt.Errorf("%w: no %s source in %s; %s", ErrNothingToCheck, langs, strings.Join(opts.Paths, ", "), next)
}

func unreadable(name string, err error) finding.Finding {
	return finding.Finding{
		File: name, Line: 1, Column: 1, Rule: finding.Unparsed, Severity: finding.Error, Effect: finding.Load,
		Message: "not checked: " + err.Error(),
		Advice:  "make it readable, or leave it out with --exclude",
	}
}
