package discover

import (
	"reflect"
	"strings"
	"testing"
)

// FuzzMetadata tests that the files of an installed distribution read the same with either line end.
func FuzzMetadata(f *testing.F) {
	f.Add("[hermes_agent.plugins]\n# c\na = b.c:d [e]\n")
	f.Add("Metadata-Version: 2.1\nname: a\n\nName: b\n")
	f.Add("import sys\nMAPPING: dict[str, str] = {'a': 'C:\\\\a', \"b\": '/b'}\n")
	f.Fuzz(func(t *testing.T, text string) {
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		if !reflect.DeepEqual(parseEntryPoints(text), parseEntryPoints(crlf)) || header(text, "Name") != header(crlf, "Name") {
			t.Fatalf("%q reads differently with CRLF", text)
		}
		for name, folder := range finderMapping(text) {
			if strings.Contains(name+folder, "\n") {
				t.Fatalf("the mapping of %q runs past its line", text)
			}
		}
	})
}

// FuzzSatisfies tests that a version is below, at or above another, and that clauses are independent.
func FuzzSatisfies(f *testing.F) {
	f.Add("0.20", "v0.20.3-rc1")
	f.Add(">=0.19, !=0.20.1, <1", "0.20.1+local")
	f.Fuzz(func(t *testing.T, wanted, running string) {
		if Satisfies(wanted+",<1", running) != (Satisfies(wanted, running) && Satisfies("<1", running)) {
			t.Fatalf("%q affects the next clause", wanted)
		}
		_, wantedOK := parseVersion(wanted)
		_, runningOK := parseVersion(running)
		if !wantedOK || !runningOK || strings.Contains(wanted, ",") {
			return
		}
		held := 0
		for _, operator := range []string{"<", "==", ">"} {
			if Satisfies(operator+wanted, running) {
				held++
			}
		}
		if held != 1 {
			t.Fatalf("%d of <, == and > hold between %q and %q", held, running, wanted)
		}
	})
}
