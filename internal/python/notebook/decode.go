package notebook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

const restore = "restore the file, or leave it out with --exclude"

// A decoder reads what matters of a notebook's JSON, and notes where the code is.
type decoder struct {
	json *json.Decoder
	raw  []byte
	// base is the length of the byte order mark.
	base int

	cells    []*cell
	hasCells bool
	format   int
	language string
}

// passed is a JSON value that is not kept.
type passed struct{}

func (*passed) UnmarshalJSON([]byte) error { return nil }

func decode(raw []byte) (*decoder, error) {
	if !utf8.Valid(raw) {
		return nil, &engine.Malformed{Line: 1, Cause: "the notebook is not in UTF-8, which Jupyter needs", Advice: "save it as UTF-8"}
	}
	body := bytes.TrimPrefix(raw, []byte(textfile.Mark))
	d := &decoder{json: json.NewDecoder(bytes.NewReader(body)), raw: raw, base: len(raw) - len(body)}
	err := d.object("it", d.notebookField)
	if err == nil {
		if _, end := d.json.Token(); !errors.Is(end, io.EOF) {
			err = errors.New("text follows its end")
		}
	}
	switch {
	case err != nil:
		return nil, cmp.Or(notJSON(body), &engine.Malformed{Line: lineAt(raw, d.offset()), Cause: "this is not a notebook: " + err.Error(), Advice: restore})
	case d.format != 0 && d.format != 4:
		return nil, &engine.Malformed{
			Line: 1, Cause: fmt.Sprintf("the notebook has nbformat %d, and only 4 is read", d.format),
			Advice: `convert it with "jupyter nbconvert --to notebook --inplace", or leave it out with --exclude`,
		}
	case !d.hasCells:
		return nil, &engine.Malformed{Line: 1, Cause: `this is not a notebook: it has no "cells"`, Advice: restore}
	}
	return d, nil
}

// notJSON says why a file is not JSON, or returns nil if it is.
func notJSON(body []byte) *engine.Malformed {
	bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(passed)))
	switch conflict := bytes.Index(append([]byte("\n"), body...), []byte("\n<<<<<<<")); {
	case !ok:
		return nil
	case len(bytes.TrimSpace(body)) == 0:
		return &engine.Malformed{Line: 1, Cause: "the notebook is an empty file", Advice: "delete it, or save it from Jupyter"}
	case conflict >= 0:
		return &engine.Malformed{Line: lineAt(body, conflict), Cause: "the notebook has merge conflict marks", Advice: "resolve the conflict"}
	case bytes.HasPrefix(body, []byte("version https://git-lfs")):
		return &engine.Malformed{Line: 1, Cause: "the file is a Git LFS pointer to a notebook", Advice: `run "git lfs pull", or leave it out with --exclude`}
	}
	return &engine.Malformed{Line: lineAt(body, int(bad.Offset)-1), Cause: "the notebook is not valid JSON: " + bad.Error(), Advice: restore}
}

func lineAt(raw []byte, offset int) int { return 1 + bytes.Count(raw[:max(offset, 0)], []byte("\n")) }

func (d *decoder) offset() int { return d.base + int(d.json.InputOffset()) }

// object has field read the value of each key.
func (d *decoder) object(what string, field func(key any) error) error {
	if open, _ := d.json.Token(); open != json.Delim('{') {
		return fmt.Errorf("%s is no JSON object", what)
	}
	return d.members(func() error {
		key, err := d.json.Token()
		if err != nil {
			return err
		}
		return field(key)
	})
}

// members has each member of an open list or object read, and closes it.
func (d *decoder) members(read func() error) error {
	for d.json.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := d.json.Token()
	return err
}

// optional reads a value of which the parts with another type count as absent.
func (d *decoder) optional(value any) error {
	err := d.json.Decode(value)
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil
	}
	return err
}

func (d *decoder) notebookField(key any) error {
	switch key {
	case "nbformat":
		return d.optional(&d.format)
	case "metadata":
		var metadata struct {
			Kernel struct{ Language string } `json:"kernelspec"`
			Info   struct{ Name string }     `json:"language_info"`
		}
		err := d.optional(&metadata)
		d.language = cmp.Or(metadata.Kernel.Language, metadata.Info.Name)
		return err
	case "cells":
		if open, _ := d.json.Token(); open != json.Delim('[') {
			return errors.New(`its "cells" are no list`)
		}
		d.cells, d.hasCells = nil, true
		number := 0
		return d.members(func() error {
			number++
			return d.cell(number)
		})
	}
	return d.json.Decode(new(passed))
}

func (d *decoder) cell(number int) error {
	c, name := &cell{number: number}, fmt.Sprintf("cell %d", number)
	var kind string
	var hasSource bool
	var metadata struct {
		VSCode struct{ LanguageID string }
	}
	err := d.object(name, func(key any) error {
		switch key {
		case "cell_type":
			return d.optional(&kind)
		case "metadata":
			return d.optional(&metadata)
		case "source":
			hasSource = true
			return d.source(c)
		}
		return d.json.Decode(new(passed))
	})
	switch {
	case err != nil:
		return err
	case kind == "markdown", kind == "raw", kind == "heading":
	case kind != "code":
		return fmt.Errorf(`%s has the "cell_type" %.40q`, name, kind)
	case !hasSource:
		return fmt.Errorf(`%s has no "source"`, name)
	case cmp.Or(metadata.VSCode.LanguageID, "python") == "python" || strings.HasPrefix(c.source, "%%") || isPython(c.source):
		d.cells = append(d.cells, c)
	}
	return nil
}

// isPython is for a cell that an editor has marked as another language. The kernel runs it as Python all the same.
func isPython(source string) bool { return show(new(syntax.Parser), source).fault == nil }

// source reads a string, or a list of them.
func (d *decoder) source(c *cell) error {
	var source strings.Builder
	c.strings, c.list = nil, 0
	var read func() error
	read = func() error {
		from := d.offset()
		token, err := d.json.Token()
		if text, ok := token.(string); ok {
			source.WriteString(text)
			c.strings = append(c.strings, syntax.Span{Start: from + bytes.IndexByte(d.raw[from:], '"') + 1, End: d.offset() - 1})
			return nil
		} else if token == json.Delim('[') && c.list == 0 {
			c.list = d.offset()
			return d.members(read)
		}
		return cmp.Or(err, fmt.Errorf(`the "source" of cell %d is not text`, c.number))
	}
	err := read()
	c.source = source.String()
	return err
}
