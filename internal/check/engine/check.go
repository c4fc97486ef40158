package engine

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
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
		tree  *walk.Tree
		err   error
		files []*File
		done  atomic.Int64
	)
	// Files are checked as the walk finds them, and only what they report is kept.
	walk.Spread(func(give func(*File)) {
		options := walkOptions(opts)
		options.Recall = func(held *walk.Held) { recall(opts, held, &files) }
		tree, err = walk.Stream(opts.Paths, options, func(f walk.File) {
			if lang := chosen.admit(f, opts.Languages.ofFile(f)); lang != nil {
				if learner, ok := lang.FrontEnd.(Learner); ok {
					learner.Learn(f.Folder)
				}
				f.Folder = nil
				files = append(files, &File{File: f, lang: lang})
				give(files[len(files)-1])
			}
		})
	}, newWorker, func(w *worker, f *File) {
		w.check(f, opts.Rewrites)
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
	result.gather(files, chosen.present)
	return result, nil
}

// recall brings back the files that the walk skipped by default and that checked code imports. Each joins files.
func recall(opts Options, held *walk.Held, files *[]*File) {
	if opts.RuntimeOnly { // the host imports these
		for _, path := range opts.Paths {
			if dir, err := filepath.Abs(path); err == nil {
				held.Release(disk.FolderResolved(filepath.Join(dir, "__init__.py")))
			}
		}
	}
	if !held.MayHave(func(name string) bool { return opts.Languages.ByName(name) != "" }) {
		return
	}
	for done := 0; done < len(*files); {
		var langs languageList
		byLanguage := map[*language][]walk.File{}
		for _, f := range (*files)[done:] {
			if byLanguage[f.lang] == nil {
				langs = append(langs, f.lang)
			}
			byLanguage[f.lang] = append(byLanguage[f.lang], f.File)
		}
		done = len(*files)
		for _, lang := range langs {
			lang.Recall(held, byLanguage[lang])
		}
	}
}

// gather has each front end look at its files together, adds their outcomes to the result, and puts it in order.
func (r *Result) gather(files []*File, langs languageList) {
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Name, b.Name) })
	byLanguage := map[*language][]*File{}
	for _, f := range files {
		byLanguage[f.lang] = append(byLanguage[f.lang], f)
	}
	total := 0
	for _, lang := range langs {
		lang.Project(byLanguage[lang])
	}
	placeFindings(files)
	for _, f := range files {
		total += len(f.Findings)
	}
	r.Findings = slices.Grow(r.Findings, total)
	for _, f := range files {
		r.Findings = append(r.Findings, f.Findings...)
		r.Ignored += f.Ignored
		if len(f.Findings) > 0 {
			r.ScopeOf[f.Name] = f.lang.scope
		}
		if f.Rewrite != nil {
			r.Rewrites = append(r.Rewrites, *f.Rewrite)
		}
	}
	finding.Sort(r.Findings)
}

func walkOptions(opts Options) walk.Options {
	options := walk.Options{
		Exclude: opts.Exclude,
		Stop:    opts.Stop,
		Want:    func(name string) bool { return opts.Languages.ByName(name) != "" },
	}
	if opts.RuntimeOnly {
		options.SkipDir, options.SkipFile = opts.Languages.isTestFolder, opts.Languages.isTest
	}
	if opts.Scopes != nil {
		options.Marker = opts.Scopes.Marks
	}
	return options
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
	f := finding.Finding{
		File: name, Line: 1, Column: 1, Rule: finding.Unparsed, Severity: finding.Error, Effect: finding.Load,
		Message: "not checked: " + err.Error(),
		Advice:  "make it readable, or leave it out with --exclude",
	}
	if malformed, ok := errors.AsType[*Malformed](err); ok {
		f.Line, f.Advice = malformed.Line, malformed.Advice
	}
	return f
}
