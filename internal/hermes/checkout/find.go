package checkout

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

// Find returns the installed Hermes. It looks in HERMES_INSTALL_DIR, in the home
// and its root, behind each hermes on PATH, and in the places of a system-wide
// install. Without a Hermes it costs a few failed stats.
func Find() (*Checkout, bool) {
	dir := installed()
	if dir == "" {
		return nil, false
	}
	c, err := Open(dir)
	return c, err == nil
}

func installed() string {
	if dir := strings.TrimSpace(os.Getenv("HERMES_INSTALL_DIR")); dir != "" && (Core(dir) != "" || installedIn(dir) != "") {
		return dir
	}
	root, _ := home.Root() // without a home there is still PATH
	for _, dir := range []string{home.FromEnv(), root} {
		if dir != "" && Core(filepath.Join(dir, "hermes-agent")) != "" {
			return filepath.Join(dir, "hermes-agent")
		}
	}
	names, system := []string{"hermes"}, []string{"/usr/local/lib/hermes-agent", "/opt/hermes"}
	if runtime.GOOS == "windows" {
		names, system = []string{"hermes.exe", "hermes.cmd", "hermes.bat", "hermes"}, nil
	}
	for _, bin := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(bin) {
			continue // it would let the scanned folder choose the host
		}
		for _, name := range names {
			if dir := behind(filepath.Join(bin, name), maxHops); dir != "" {
				return dir
			}
		}
	}
	for _, dir := range system {
		if Is(dir) {
			return dir
		}
	}
	return ""
}
