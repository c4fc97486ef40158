package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/analyze"
)

// ErrNothingToCheck means that the paths hold no source of a language that the manifests describe.
var ErrNothingToCheck = errors.New("nothing to check")

// Check analyzes every source file under the paths. It fails if a path is missing, or with [ErrNothingToCheck].
func Check(opts Options) (*Result, error) {
	chosen := newSelection(opts)
	if opts.Input != nil {
		return checkInput(opts, chosen)
	}
	var (
		tree    *walk.Tree
		err     error
		workers []*worker
		done    atomic.Int64
	)
	// Files are checked as the walk finds them, and only what they report is kept.
	walk.Spread(func(give func(job)) {
		var used recall
		options := walkOptions(opts)
		options.Recall = func(held *walk.Held) { used.run(held, opts) }
		tree, err = walk.Stream(opts.Paths, options, func(f walk.File) {
			if lang := chosen.admit(f, languageOf(f)); lang != nil {
				used.unread = append(used.unread, job{f, lang})
				give(job{f, lang})
			}
		})
	}, func() *worker {
		workers = append(workers, newWorker(opts.Rewrites))
		return workers[len(workers)-1]
	}, func(w *worker, j job) {
		w.take(j)
		if opts.Progress != nil {
			opts.Progress(int(done.Add(1)))
		}
	})
	if err := cmp.Or(err, chosen.err); err != nil {
		return nil, err
	}

	result := chosen.result(tree.Skipped)
	tree.Problems = slices.DeleteFunc(tree.Problems, func(p walk.Problem) bool { return !chosen.concerns(p.Name) })
	if chosen.count+len(chosen.omitted)+len(tree.Problems) == 0 && !opts.AllowEmpty {
		return nil, nothingToCheck(opts, chosen.languagesOf(chosen.first), result.Skipped[:len(result.Skipped)-len(chosen.foreign)])
	}
	for _, problem := range tree.Problems {
		result.Findings = append(result.Findings, unreadable(problem.Name, problem.Err))
	}
	var outcomes []outcome
	for _, w := range workers {
		outcomes = append(outcomes, w.outcomes...)
	}
	slices.SortFunc(outcomes, func(a, b outcome) int { return strings.Compare(a.source.Name, b.source.Name) })
	honourTies(outcomes, opts.Rewrites)
	result.gather(outcomes)
	return result, nil
}

// gather adds the files' outcomes to the result, and puts it in order.
func (r *Result) gather(outcomes []outcome) {
	total := 0
	for _, o := range outcomes {
		total += len(o.findings)
	}
	r.Findings = slices.Grow(r.Findings, total)
	var seams []finding.Seam
	for _, o := range outcomes {
		r.Findings = append(r.Findings, o.findings...)
		r.Ignored += o.ignored
		r.ScopeOf[o.source.Name] = o.lang.scope
		seams = append(seams, o.seams...)
		if o.rewrite != nil {
			r.Rewrites = append(r.Rewrites, *o.rewrite)
		}
	}
	finding.Sort(r.Findings)
	nameSeams(r.Findings, seams)
}

func walkOptions(opts Options) walk.Options {
	options := walk.Options{
		Exclude: opts.Exclude,
		Want:    func(name string) bool { return languageByName(name) != "" },
	}
	if opts.RuntimeOnly {
		options.SkipDir, options.SkipFile = analyze.IsTestFolder, isTestFile
	}
	if opts.Scopes != nil {
		options.Marker = opts.Scopes.Marks
	}
	return options
}

func isTestFile(name string) bool {
	return analyze.IsTestFile(name) || strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, ".pyi")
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
