package secret

import "testing"

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"clone https://me:p@ss@example.com/x.git failed":      "clone https://xxxxx@example.com/x.git failed",
		"https://made-up-token@example.com":                   "https://xxxxx@example.com",
		`Post "http://h/v1?v=2&api-key=abc&x=1": refused`:     `Post "http://h/v1?v=2&api-key=xxxxx&x=1": refused`,
		"with url: /v1?key=abc: 401":                          "with url: /v1?key=xxxxx: 401",
		`http://h/?a=1\u0026accessToken=abc`:                  `http://h/?a=1\u0026accessToken=xxxxx`,
		"ssh://git@example.com/x git@example.com:x":           "ssh://git@example.com/x git@example.com:x",
		"https://example.com/@me?max_tokens=5 me@example.com": "https://example.com/@me?max_tokens=5 me@example.com",
	} {
		if got := Addresses(text); got != want {
			t.Errorf("Addresses(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMask(t *testing.T) {
	var m Masker
	folder := t.TempDir()
	for name, value := range map[string]string{
		"API_KEY": "sk-made-up-0123456789abcdef", "ODD": `it's "é"/a\b`, "PIN": "4711", "DB": "postgres://me:made%21up@db/x",
		"DEBUG": "1", "PORT": "8080", "MAX_TOKENS": "4096", "USE_AUTH": "true", "KEY_FOLDER": folder,
	} {
		m.AddPrivate(name, value)
	}
	m.AddVariable("EDITOR", "made-up-editor")
	m.AddVariable("GH_TOKEN", "made-up-shell")
	readable := "1 8080 4096 true 147110 made-up-editor " + folder
	for text, want := range map[string]string{
		"int('sk-made-up-0123456789abcdef')": "int('[value of API_KEY]')",
		"cut: sk-made-up-01234567...":        "cut: [value of API_KEY]...",
		`'it\'s "é"/a\\b'`:                   "'[value of ODD]'",
		`b'it\'s "\xc3\xa9"/a\\b'`:           "b'[value of ODD]'",
		`"it's \"\u00e9\"/a\\b"`:             `"[value of ODD]"`,
		"q=it%27s%20%22%C3%A9%22/a%5Cb":      "q=[value of ODD]",
		"q=it%27s+%22%C3%A9%22%2Fa%5Cb":      "q=[value of ODD]",
		"pin 4711, made-up-shell":            "pin [value of PIN], [value of GH_TOKEN]",
		"bad password made!up":               "bad password xxxxx",
		readable:                             readable,
	} {
		if got := m.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}
