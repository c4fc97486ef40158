package host_test

import (
	"os"
	"strings"
	"testing"
	"time"
)

func alive(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestNoProcessIsLeftBehind(t *testing.T) {
	t.Parallel()
	r := start(t, "spawner")
	pids := strings.Fields(r.file(t, "pids"))
	if len(pids) != 4 {
		t.Fatalf("the plugin names %v, want itself and three children", pids)
	}
	for _, pid := range pids {
		if !alive(pid) {
			t.Fatalf("process %s is not running", pid)
		}
	}
	r.Close()
	for _, pid := range pids {
		// A signal takes a moment to arrive.
		for wait := time.Now().Add(30 * time.Second); alive(pid); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(wait) {
				t.Fatalf("process %s is still running", pid)
			}
		}
	}
}
