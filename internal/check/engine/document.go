package engine

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/walk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// maxDocumentSize is that of the largest document that is read. Most of it is not code.
const maxDocumentSize = 512 << 20

// An Unpacker is a FrontEnd whose language is also kept inside documents, such as notebooks.
// It is shown only their text, and the engine takes its findings and rewrites back to the file.
type Unpacker interface {
	IsDocument(name string) bool
	// Foreign returns why a document is of another language, or "".
	Foreign(raw []byte) string
	Unpack(raw []byte) (Document, error)
}

// A Document is a file that holds source among other things.
type Document interface {
	// Raw returns the content of the file, and Text the source in it.
	Raw() []byte
	Text() []byte
	// Partial reports whether some source is not in the text, so that Place has a finding to add.
	Partial() bool
	// Place turns findings about the text into findings about the named file.
	Place(name string, findings []finding.Finding) []finding.Finding
	// Where names a line of the text for people, or returns "".
	Where(line int) string
	// With returns the document that has another text, or says why there is none for certain.
	With(text []byte) (Document, error)
}

// Malformed says why a file is not the document that its name promises.
type Malformed struct {
	Line          int
	Cause, Advice string
}

func (m *Malformed) Error() string { return m.Cause }

// ReadDocument returns the content of a document's file.
func ReadDocument(path string) ([]byte, error) { return walk.Read(path, nil, maxDocumentSize) }

func (f *File) isDocument() bool {
	if f.lang == nil { // go vet hands over its files itself
		return false
	}
	u, ok := f.lang.FrontEnd.(Unpacker)
	return ok && u.IsDocument(f.Name)
}

func (f *File) raw() ([]byte, error) {
	if f.input != nil {
		return f.input.Text, nil
	}
	return ReadDocument(f.Path)
}

// foreign returns a document as skipped, with no reason if it is to be checked.
func (f *File) foreign() walk.Skipped {
	u, _ := f.lang.FrontEnd.(Unpacker)
	raw, _ := f.raw() // the check reports a failure
	return walk.Skipped{Name: f.Name, Reason: u.Foreign(raw)}
}

// unpack reads a document. None is kept between the steps of a check, as its outputs may be large.
func (f *File) unpack() (Document, error) {
	u, _ := f.lang.FrontEnd.(Unpacker)
	raw, err := f.raw()
	if err != nil {
		return nil, err
	}
	return u.Unpack(raw)
}

// repack returns a document as it is, and as it is with its text rewritten.
func (f *File) repack(before, after []byte) (old, next Document, err error) {
	if old, err = f.unpack(); err != nil {
		return nil, nil, err
	} else if !bytes.Equal(old.Text(), before) {
		return nil, nil, errors.New("the file has changed while it was checked")
	}
	next, err = old.With(after)
	return old, next, err
}

// placeFindings turns the findings about the text of each document into findings about its file.
func placeFindings(files []*File) {
	var reported []*File
	documents := map[string]*File{}
	for _, f := range files {
		if f.isDocument() {
			documents[f.Name] = f
			if f.partial || len(f.Findings) > 0 {
				reported = append(reported, f)
			}
		}
	}
	if len(documents) == 0 {
		return
	}
	walk.Each(len(reported), func() any { return nil }, func(_ any, i int) {
		f := reported[i]
		if doc, err := f.unpack(); err != nil {
			f.Unreadable(err)
			f.Rewrite = nil
		} else {
			f.Findings = doc.Place(f.Name, f.Findings)
		}
	})
	m := mentions{documents: documents}
	for _, f := range files {
		m.reword(f.Findings)
		if f.Rewrite != nil {
			m.reword(f.Rewrite.Remaining)
		}
	}
}

// mentions rewords the "file:line" by which a finding in another file names a line of a document's text.
type mentions struct {
	documents map[string]*File
	// open is the document that was named last, and name its name.
	open Document
	name string
}

var lineSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:\d+`) })

func (m *mentions) reword(findings []finding.Finding) {
	for i := range findings {
		for _, sentence := range []*string{&findings[i].Message, &findings[i].Reason, &findings[i].Advice} {
			found := lineSuffix().FindAllStringIndex(*sentence, -1)
			for j := len(found) - 1; j >= 0; j-- {
				before, number, after := (*sentence)[:found[j][0]], (*sentence)[found[j][0]+1:found[j][1]], (*sentence)[found[j][1]:]
				line, _ := strconv.Atoi(number)
				if doc := m.ending(before); doc != nil && doc.Where(line) != "" {
					*sentence = before + " (" + doc.Where(line) + ")" + after
				}
			}
		}
	}
}

// ending returns the document whose name ends the text, or nil. A name may hold spaces.
func (m *mentions) ending(text string) Document {
	for more := true; more; _, text, more = strings.Cut(text, " ") {
		if f := m.documents[text]; f != nil {
			if m.name != text {
				m.name = text
				m.open, _ = f.unpack() // its own finding reports a failure
			}
			return m.open
		}
	}
	return nil
}
