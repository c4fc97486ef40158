package vet

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/check/report"
	"github.com/hermes-compat/hermes-compat/internal/golang/vet/unit"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// The JSON that every vet tool prints.
type (
	jsonDiagnostic struct {
		Category string    `json:"category"`
		Posn     string    `json:"posn"`
		End      string    `json:"end"`
		Message  string    `json:"message"`
		Fixes    []jsonFix `json:"suggested_fixes,omitempty"`
	}
	jsonFix struct {
		Message string     `json:"message"`
		Edits   []jsonEdit `json:"edits"`
	}
	jsonEdit struct {
		Filename string `json:"filename"`
		Start    int    `json:"start"`
		End      int    `json:"end"`
		New      string `json:"new"`
	}
)

// position returns "path:line:column". As in all Go tools, columns count bytes.
func (f *file) position(offset int) string {
	before := f.src[:offset]
	return fmt.Sprintf("%s:%d:%d", f.path, bytes.Count(before, []byte("\n"))+1, offset-bytes.LastIndexByte(before, '\n'))
}

// printFindings prints a line for each wanted finding.
func printFindings(w io.Writer, files []file, wanted func(*finding.Finding) bool) {
	for _, file := range files {
		for _, f := range file.findings {
			if wanted(&f) {
				start, _ := unit.Span(&f, file.src)
				fmt.Fprintf(w, "%s: %s\n", report.Escape(file.position(start)), unit.Message(&f))
			}
		}
	}
}

// jsonReport returns the diagnostics of the package id. As in the analyzer,
// each fixable one carries the fix for its whole file.
func jsonReport(id string, files []file) ([]byte, error) {
	tree := map[string]map[string][]jsonDiagnostic{}
	var diagnostics []jsonDiagnostic
	for _, file := range files {
		fix := jsonFix{Message: unit.FixMessage}
		if file.after != nil {
			for _, e := range unit.Edits(file.src, file.after) {
				fix.Edits = append(fix.Edits, jsonEdit{Filename: file.path, Start: e.Start, End: e.End, New: e.Text})
			}
		}
		for _, f := range file.findings {
			start, end := unit.Span(&f, file.src)
			d := jsonDiagnostic{Category: string(f.Rule), Posn: file.position(start), End: file.position(end), Message: unit.Message(&f)}
			if f.Fixable {
				d.Fixes = []jsonFix{fix}
			}
			diagnostics = append(diagnostics, d)
		}
	}
	if len(diagnostics) > 0 {
		tree[id] = map[string][]jsonDiagnostic{unit.Name: diagnostics}
	}
	data, err := json.MarshalIndent(tree, "", "\t")
	return append(data, '\n'), err
}

// patch returns the fixes as a diff that applies in the root of dir's module.
func patch(dir string, files []file) []byte {
	if mods := filesAbove(dir, "go.mod"); len(mods) > 0 {
		dir = filepath.Dir(mods[0])
	}
	var out []byte
	for _, file := range files {
		if file.after == nil {
			continue
		}
		name, err := filepath.Rel(dir, file.path)
		if err != nil {
			name = file.path // an overlay on another volume
		}
		out = append(out, rewrite.Diff(filepath.ToSlash(name), file.src, file.after)...)
	}
	return out
}

// writeArchive hands the fixed files to the go command, which writes them once
// nothing is being compiled any more.
func writeArchive(path string, files []file) error {
	if path == "" {
		return errors.New("this go command takes no fixes from a tool; use Go 1.26 or later, or run 'hermes-compat fix'")
	}
	var buf bytes.Buffer
	archive := zip.NewWriter(&buf)
	for _, file := range files {
		if file.after == nil {
			continue
		}
		w, err := archive.CreateHeader(&zip.FileHeader{Name: file.path, Method: zip.Store})
		if err != nil {
			return err
		}
		if _, err := w.Write(file.after); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, buf.Bytes(), 0o600)
}
