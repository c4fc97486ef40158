package report

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/base/linediff"
	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/base/version"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// A file has one fix, since its edits belong together. So many of its findings carry it, which keeps the log linear in size.
const mostWithFix = 20

// object is a JSON object; its members are printed in the order of their names.
type object = map[string]any

// SARIF prints a SARIF 2.1.0 log, one result at a time.
func SARIF(w io.Writer, r *Report, _ Style) error {
	var rules []finding.Rule
	descriptors := []object{}
	for i := range r.Findings {
		if f := &r.Findings[i]; !slices.Contains(rules, f.Rule) {
			help := f.Rule.Help()
			rules = append(rules, f.Rule)
			descriptors = append(descriptors, object{
				"id": f.Rule, "shortDescription": message(help.Summary), "fullDescription": message(help.Summary), "help": message(help.Summary + " " + help.Remedy),
			})
		}
	}
	j := newJSONWriter(w, "")
	j.raw(`{"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{` + "\n" + ` "tool": `)
	j.value(object{"driver": object{"name": "hermes-compat", "version": version.String(), "rules": descriptors}})
	j.raw(",\n \"columnKind\": \"unicodeCodePoints\",\n \"properties\": ")
	skipped := []Skipped{}
	for _, s := range r.Skipped {
		skipped = append(skipped, Skipped{r.inRepository(s.Path), s.Reason})
	}
	properties := object{"manifests": append([]string{}, r.Manifests...), "host": r.Host, "skipped": skipped}
	if len(r.Hosts) > 0 {
		properties["hosts"] = r.Hosts
	}
	j.value(properties)
	j.raw(",\n \"results\": [")

	var file sarifFile
	for i := range r.Findings {
		f := &r.Findings[i]
		if i == 0 || f.File != r.Findings[i-1].File {
			file = newSarifFile(r.inRepository(f.File), r.Rewrites[f.File])
		}
		if i > 0 {
			j.raw(",")
		}
		j.raw("\n  ")
		j.value(file.result(r, f, slices.Index(rules, f.Rule)))
	}
	j.raw("]}]}\n")
	return j.flush()
}

// message returns a SARIF message. Brackets would start a link there, and braces a placeholder.
func message(s string) object {
	return object{"text": strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(printable(s))}
}

// sarifFile makes the results of one file.
type sarifFile struct {
	name     string
	location object
	fix      object
	fixed    int
	// seen counts the findings so far that are alike, to tell their fingerprints apart.
	seen map[[sha256.Size]byte]int
}

func newSarifFile(name string, change Rewrite) sarifFile {
	uri := (&url.URL{Path: name}).EscapedPath()
	// A colon in the first part would be read as a scheme.
	file := sarifFile{name: name, location: object{"uri": strings.ReplaceAll(uri, ":", "%3A")}, seen: map[[sha256.Size]byte]int{}}
	if replacements := replacementsOf(change); replacements != nil {
		file.fix = object{
			"description":     message("Rewrite the moved names in this file"),
			"artifactChanges": []object{{"artifactLocation": file.location, "replacements": replacements}},
		}
	}
	return file
}

func (s *sarifFile) result(r *Report, f *finding.Finding, rule int) object {
	line, column := max(f.Line, 1), max(f.Column, 1)
	// The fingerprint has no position, so it holds when lines move.
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %s %q %q", s.name, f.Rule, f.Old, strings.Fields(f.Source)))
	s.seen[sum]++
	properties := object{"old": f.Old, "new": f.New, "effect": f.Effect}
	if v := r.VersionsOf(f); v != nil {
		properties["hosts"], properties["upcoming_hosts"] = v.Now, v.Upcoming
	}
	result := object{
		"ruleId": f.Rule, "ruleIndex": rule, "level": f.Severity, "message": message(f.Sentence() + r.tag(f)),
		"locations": []object{{"physicalLocation": object{
			"artifactLocation": s.location,
			"region":           object{"startLine": line, "startColumn": column, "endLine": line, "endColumn": column + f.Width()},
		}}},
		"partialFingerprints": object{"hermesCompat/v1": fmt.Sprintf("%x:%d", sum[:12], s.seen[sum])},
		"properties":          properties,
	}
	if f.Fixable && s.fix != nil && s.fixed < mostWithFix {
		result["fixes"] = []object{s.fix}
		s.fixed++
	}
	return result
}

// replacementsOf returns a rewrite as replaced lines, or nil for a file that JSON cannot carry as text.
func replacementsOf(change Rewrite) (replacements []object) {
	before, after := strings.TrimPrefix(string(change.Before), textfile.Mark), strings.TrimPrefix(string(change.After), textfile.Mark)
	if !utf8.ValidString(before) || strings.Count(before, "\r") != strings.Count(before, "\r\n") {
		return nil
	}
	line, counted := 1, 0
	position := func(offset int) (int, int) {
		line, counted = line+strings.Count(before[counted:offset], "\n"), offset
		return line, 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before[:offset], '\n')+1:offset])
	}
	for _, edit := range linediff.Edits([]byte(before), []byte(after)) {
		region := object{}
		region["startLine"], region["startColumn"] = position(edit.Start)
		region["endLine"], region["endColumn"] = position(edit.End)
		replacements = append(replacements, object{"deletedRegion": region, "insertedContent": object{"text": edit.Text}})
	}
	return replacements
}
