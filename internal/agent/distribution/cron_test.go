package distribution

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMergeRefusesToGarbleJobs(t *testing.T) {
	file := filepath.Join(t.TempDir(), "jobs.json")
	if err := os.WriteFile(file, []byte("[{\"id\": \"a\", \"prompt\": \"caf\xe9\"}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	if merged, err := mergeJobs(file, nil, "now"); err == nil || !strings.Contains(err.Error(), "0xE9 is not UTF-8") {
		t.Errorf("got %s, %v", merged, err)
	}
}
