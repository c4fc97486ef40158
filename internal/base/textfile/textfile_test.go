package textfile

import (
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct{ data, text, fault string }{
		{"\ufeffé\r\nb\r", "é\nb\n", ""},
		{"\xff\xfe\xe9\x00\r\x00\n\x00", "é\n", ""},
		{"\xfe\xff\x00\xe9", "é", ""},
		{"\ufffd\r\xe9", "\ufffd\n\xe9", "line 2: byte 0xE9"},
		{"\xff\xfea", "", "cut short"},
		{"a\x00b\x00", "", "NUL"},
		{"\xff\xfe\x00\x00a\x00\x00\x00", "", "UTF-32"},
	} {
		text, err := Decode([]byte(c.data))
		if text != c.text || (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%q: got %q, %v; want %q, %q", c.data, text, err, c.text, c.fault)
		}
	}
}
