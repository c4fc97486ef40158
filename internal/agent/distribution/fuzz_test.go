package distribution

import (
	"bytes"
	"encoding/json"
	"testing"
)

// FuzzSchedule tests that a schedule which is accepted as text is also accepted in the form that is stored.
func FuzzSchedule(f *testing.F) {
	for _, text := range []string{"Every 30m", "every 2 days", "@daily", "*/5 0-6,22 L jan-mar mon#2", "2027-03-01 09:30"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		schedule := parseSchedule(text)
		stored, err := json.Marshal(schedule)
		if err != nil {
			t.Fatal(err)
		}
		decoder := json.NewDecoder(bytes.NewReader(stored))
		decoder.UseNumber()
		var read any
		if err := decoder.Decode(&read); err != nil || schedulable(read) != schedulable(schedule) {
			t.Fatalf("%q is judged differently once stored as %s: %v", text, stored, err)
		}
	})
}
