// Package testenv finds the programs that tests need. Only tests import it.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// findPython asks the interpreter for its own path: a version manager's shim is slow, and needs the real HOME.
var findPython = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("python3", "-c", "import sys; print(sys.executable); sys.exit(sys.version_info < (3, 11))").Output()
	return strings.TrimSpace(string(out)), err
})

// Python returns the path of python3. Without one it skips the test or, if CI is set, fails it.
func Python(t testing.TB) string {
	t.Helper()
	python, err := findPython()
	if err != nil {
		stop := t.Skipf
		if os.Getenv("CI") != "" {
			stop = t.Fatalf
		}
		stop("this test needs python3, 3.11 or later, on PATH: %v", err)
	}
	return python
}

// PathWithPython returns a value for PATH on which python3 is [Python] and no shim.
func PathWithPython(t testing.TB) string {
	t.Helper()
	python := Python(t)
	dir := filepath.Dir(python)
	if runtime.GOOS != "windows" {
		dir = t.TempDir() // the interpreter's own folder may hold another go or git
		if err := os.Symlink(python, filepath.Join(dir, "python3")); err != nil {
			t.Fatal(err)
		}
	}
	return dir + string(filepath.ListSeparator) + os.Getenv("PATH")
}
