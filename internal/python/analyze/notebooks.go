package analyze

import (
	"slices"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/python/notebook"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// withNotebooks is the front end as the engine sees it. The rest of this package takes a notebook for a Python file.
type withNotebooks struct{ *frontEnd }

// IsDocument implements [engine.Unpacker].
func (withNotebooks) IsDocument(name string) bool { return notebook.Is(name) }

// Unpack implements [engine.Unpacker].
func (e withNotebooks) Unpack(raw []byte) (engine.Document, error) {
	n, err := notebook.Open(raw)
	if err != nil {
		return nil, err
	}
	if n.Partial() {
		all := &pass{frontEnd: e.frontEnd, file: &syntax.File{Src: append([]byte(n.Unparsed()), n.Text()...)}}
		n.Harmless = !all.namesHost()
	}
	return n, nil
}

// Foreign implements [engine.Unpacker].
func (withNotebooks) Foreign(raw []byte) string {
	if language := notebook.OtherLanguage(raw); language != "" {
		return "a notebook in " + language
	}
	return ""
}

// Recall implements [engine.FrontEnd].
func (e withNotebooks) Recall(held *walk.Held, files []walk.File) {
	e.frontEnd.Recall(held, nil) // sets e.recall
	for _, f := range files {
		if notebook.Is(f.Name) {
			raw, _ := engine.ReadDocument(f.Path) // the check reports a failure
			if n, err := notebook.Open(raw); err == nil {
				e.recall.follow(f, importsOf(syntax.Parse(n.Text())))
			}
		}
	}
	e.frontEnd.Recall(held, slices.DeleteFunc(files, func(f walk.File) bool { return notebook.Is(f.Name) }))
}
