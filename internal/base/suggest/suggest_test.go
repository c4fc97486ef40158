package suggest

import "testing"

func TestNearest(t *testing.T) {
	candidates := []string{"from", "to", "manual", "note", "notes", "größe", "set_current_session_key"}
	for word, want := range map[string]string{
		"form":                    "from",
		"FROM":                    "from",
		"ot":                      "to",
		"manaul":                  "manual",
		"nots":                    "note", // a tie goes to the first
		"notess":                  "notes",
		"grüße":                   "größe",
		"set_currnt_sesion_key":   "set_current_session_key",
		"get_previous_session_id": "",
		"target":                  "",
		"t":                       "",
		"":                        "",
	} {
		if got, ok := Nearest(word, candidates); got != want || ok != (want != "") {
			t.Errorf("Nearest(%q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}
