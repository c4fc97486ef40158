package checkout

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

// Venv returns the virtual environment that Hermes runs in, or "". Later releases
// keep it outside the checkout and record its place under the root.
func (c *Checkout) Venv() string {
	if filepath.Base(c.Dir) == "site-packages" {
		above := filepath.Dir(filepath.Dir(c.Dir))
		for _, dir := range []string{above, filepath.Dir(above)} {
			if slices.Contains(sitePackages(dir), c.Dir) {
				return dir
			}
		}
	}
	sum := sha256.Sum256([]byte(home.Resolve(c.Dir)))
	roots := []string{filepath.Dir(c.Dir)} // the root of a checkout in its usual place
	if root, err := home.Root(); err == nil {
		roots = append([]string{root}, roots...)
	}
	for _, root := range roots {
		var facts struct {
			Packages struct{ Venv struct{ Environment string } }
		}
		record := filepath.Join(root, "installs", hex.EncodeToString(sum[:8]))
		if json.Unmarshal([]byte(readText(record, "facts.json")), &facts) != nil || facts.Packages.Venv.Environment == "" {
			continue
		}
		dir := facts.Packages.Venv.Environment
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(record, dir)
		}
		if disk.IsDir(dir) {
			return dir
		}
	}
	for _, name := range []string{"venv", ".venv"} {
		if disk.IsDir(c.Dir, name) {
			return filepath.Join(c.Dir, name)
		}
	}
	return ""
}

// Interpreter returns the Python of [Checkout.Venv], or "". Links are not
// followed, as Python finds its environment from the path that starts it.
func (c *Checkout) Interpreter() string {
	venv := c.Venv()
	for _, name := range []string{"bin/python", "bin/python3", "Scripts/python.exe"} {
		if venv != "" && disk.IsFile(venv, name) {
			return filepath.Join(venv, name)
		}
	}
	return ""
}

// SitePackages returns the folders of [Checkout.Venv] that hold installed
// distributions, each once.
func (c *Checkout) SitePackages() []string {
	venv := c.Venv()
	if venv == "" {
		return nil
	}
	return sitePackages(venv)
}

func sitePackages(venv string) []string {
	var dirs []string
	seen := map[string]bool{}
	add := func(elem ...string) {
		dir := filepath.Join(elem...)
		if disk.IsDir(dir) && !seen[home.Resolve(dir)] {
			seen[home.Resolve(dir)] = true
			dirs = append(dirs, dir)
		}
	}
	for _, lib := range []string{"lib", "lib64"} {
		entries, _ := os.ReadDir(filepath.Join(venv, lib)) // most layouts lack one of them
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), "python") {
				add(venv, lib, entry.Name(), "site-packages")
			}
		}
	}
	add(venv, "Lib", "site-packages")
	return dirs
}
