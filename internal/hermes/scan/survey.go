package scan

import (
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/internal/python/upgrade"
)

// Survey returns what the Python files that a check would read import.
func Survey(opts engine.Options) (*upgrade.Usage, error) {
	s := &surveying{usage: upgrade.NewUsage()}
	opts.Languages = Languages()[:1]
	replaceAnalyzers(opts.Languages[0], func(front pythonFrontEnd, _ *engine.Scope) engine.FrontEnd { return surveyor{front, s} })
	if _, err := engine.Check(opts); err != nil {
		return nil, err
	}
	return s.usage, nil
}

type surveying struct {
	mu    sync.Mutex
	usage *upgrade.Usage
}

// A surveyor is a front end that judges nothing.
type surveyor struct {
	pythonFrontEnd
	*surveying
}

func (s surveyor) NewAnalyzer() engine.Analyzer { return &surveyReader{surveying: s.surveying} }
func (surveyor) Project([]*engine.File)         {}

type surveyReader struct {
	*surveying
	parser syntax.Parser
}

func (r *surveyReader) Analyze(file walk.File, src []byte) finding.Report {
	tree := r.parser.Parse(src)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.usage.Add(file.Path, tree)
	return finding.Report{}
}
