package manifest

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/suggest"
)

// isUpstreamJSON tells compat_manifest.json from our own format written in
// JSON syntax, which is YAML too.
func isUpstreamJSON(text string) bool {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return false
	}
	if !strings.Contains(text, `"entries"`) && !strings.Contains(text, `"schema"`) && !strings.Contains(text, `"facade"`) {
		return false
	}
	var ours struct{ Moves json.RawMessage }
	return !strings.Contains(text, `"moves"`) || json.Unmarshal([]byte(text), &ours) != nil || ours.Moves == nil
}

// readJSON reads compat_manifest.json. The format is not ours, so keys that we
// do not know are ignored.
func (r *reader) readJSON(text string) {
	var top map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &top); err != nil {
		line := 0
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line = lineAt(text, max(int(syntax.Offset)-1, 0))
		}
		r.failf(line, "not valid JSON: %v", err)
		return
	}
	if schema := strings.Trim(string(top["schema"]), `"`); schema != "" && schema != "1" && schema != "1.0" {
		r.failf(lineOfKey(text, "schema"), "schema is %s, but this program reads only schema 1; a newer hermes-compat may read it", quote(schema))
		return
	}
	entries := string(top["entries"])
	if !strings.HasPrefix(entries, "[") {
		r.failf(lineOfKey(text, "entries"), `compat_manifest.json needs a list called "entries"`)
		return
	}
	r.readUpstream(r.jsonRows(entries, lineAt(text, strings.Index(text, entries))))
}

// lineOfKey returns the line on which key first appears, or 1.
func lineOfKey(text, key string) int {
	return lineAt(text, max(strings.Index(text, `"`+key+`"`), 0))
}

// jsonRows reads a valid JSON array that starts on the given line.
func (r *reader) jsonRows(array string, line int) []upstreamRow {
	var entries []json.RawMessage
	if err := json.Unmarshal([]byte(array), &entries); err != nil {
		r.failf(line, "not valid JSON: %v", err)
	}
	var rows []upstreamRow
	for _, entry := range entries {
		// Only punctuation and space lie between the end of one entry and the next.
		gap := strings.Index(array, string(entry))
		line += strings.Count(array[:gap], "\n")
		if row, ok := r.jsonRow(entry, line); ok {
			rows = append(rows, row)
		}
		line += strings.Count(string(entry), "\n")
		array = array[gap+len(entry):]
	}
	return rows
}

func (r *reader) jsonRow(entry json.RawMessage, line int) (upstreamRow, bool) {
	var values map[string]any
	if json.Unmarshal(entry, &values) != nil || values == nil {
		r.failf(line, `each entry must be an object with "facade", "name", "kind" and "target"`)
		return upstreamRow{}, false
	}
	before := len(r.faults)
	field := func(key string) string {
		value, present := values[key]
		text, isText := value.(string)
		if !present {
			hint := ""
			if near, ok := suggest.Nearest(key, slices.Sorted(maps.Keys(values))); ok {
				hint = " (is " + quote(near) + " meant to be it?)"
			}
			r.failf(line, "this entry has no %q%s", key, hint)
		} else if !isText && value != nil {
			r.failf(line, "%q must be a string", key)
		}
		return strings.TrimSpace(text)
	}
	row := upstreamRow{module: field("facade"), name: field("name"), kind: field("kind"), target: field("target"), line: line}
	return row, len(r.faults) == before
}
