package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// jsonVersion changes only if a field changes its meaning or goes away.
const jsonVersion = 1

// JSON prints a report as one object, with each finding on a line of its own.
// Its arrays are never null, and notes are always in it.
func JSON(w io.Writer, r *Report, _ Style) error {
	j := newJSONWriter(w, "")
	j.raw(`{"version": `)
	j.value(jsonVersion)
	if len(r.Hosts) == 0 {
		jsonArray(j, "findings", r.Findings)
	} else {
		type onHosts struct {
			*finding.Finding
			*Versions
		}
		findings := make([]onHosts, len(r.Findings))
		for i := range r.Findings {
			findings[i] = onHosts{&r.Findings[i], r.VersionsOf(&r.Findings[i])}
		}
		jsonArray(j, "findings", findings)
		jsonArray(j, "hosts", r.Hosts)
	}
	if r.Fix != nil {
		jsonArray(j, "fixed", r.Fix.Fixed)
		jsonArray(j, "failed", r.Fix.Failed)
		if r.Fix.Verification != nil {
			j.verification(r.Fix.Verification)
		}
		if r.Fix.Tests != nil {
			j.raw(",\n \"tests\": ")
			j.value(r.Fix.Tests)
		}
	}
	jsonArray(j, "skipped", r.Skipped)
	if len(r.Uncovered) > 0 {
		jsonArray(j, "uncovered", r.Uncovered)
	}
	j.raw(",\n \"manifests\": ")
	j.value(append([]string{}, r.Manifests...))
	j.raw(",\n \"host\": ")
	j.value(r.Host)
	if r.Ignored+r.Baselined > 0 {
		j.raw(fmt.Sprintf(",\n \"ignored\": %d, \"baselined\": %d", r.Ignored, r.Baselined))
	}
	j.raw(",\n \"files\": ")
	j.value(r.Files)
	j.raw("}\n")
	return j.flush()
}

// IndentedJSON prints a value indented by two spaces.
func IndentedJSON(w io.Writer, value any) error {
	j := newJSONWriter(w, "  ")
	j.value(value)
	j.raw("\n")
	return j.flush()
}

// jsonArray prints a member one element at a time, so that memory stays flat.
func jsonArray[T any](j *jsonWriter, key string, elements []T) {
	j.raw(",\n \"" + key + "\": [")
	for i := range elements {
		if i > 0 {
			j.raw(",")
		}
		j.raw("\n  ")
		j.value(&elements[i])
	}
	j.raw("]")
}

// jsonWriter keeps the first error until flush.
type jsonWriter struct {
	out     *bufio.Writer
	encoded bytes.Buffer
	encoder *json.Encoder
	err     error
}

func newJSONWriter(w io.Writer, indent string) *jsonWriter {
	j := &jsonWriter{out: bufio.NewWriterSize(w, bufferSize)}
	j.encoder = json.NewEncoder(&j.encoded)
	j.encoder.SetEscapeHTML(false)
	j.encoder.SetIndent("", indent)
	return j
}

func (j *jsonWriter) raw(text string) { _, _ = j.out.WriteString(text) }

// value encodes v. It also escapes what JSON allows in a string but a terminal
// obeys: DEL, the C1 controls and bidirectional overrides.
func (j *jsonWriter) value(v any) {
	if j.err != nil {
		return
	}
	j.encoded.Reset()
	j.err = j.encoder.Encode(v)
	text := bytes.TrimSuffix(j.encoded.Bytes(), []byte("\n"))
	written := 0
	for i := 0; i < len(text); i++ {
		if text[i] <= '~' {
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if !unicode.IsGraphic(r) {
			_, _ = j.out.Write(text[written:i])
			for _, unit := range utf16.AppendRune(nil, r) {
				j.raw(fmt.Sprintf(`\u%04x`, unit))
			}
			written = i + size
		}
		i += size - 1
	}
	_, _ = j.out.Write(text[written:])
}

func (j *jsonWriter) flush() error {
	if j.err != nil {
		return j.err
	}
	return j.out.Flush()
}
