package checkout

import (
	"archive/zip"
	"encoding/base64"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
)

// maxHops is how many launchers may run one another before one names a checkout.
const maxHops = 3

// behind returns the checkout that the launcher runs, or "". Only a path that
// leads to a checkout counts, so another program named hermes, such as the one of
// this project, gives "".
func behind(launcher string, hops int) string {
	if hops == 0 || !disk.IsFile(launcher) {
		return ""
	}
	launcher, err := filepath.EvalSymlinks(launcher)
	if err != nil {
		return ""
	}
	for _, path := range pathsIn(script(launcher)) {
		if Is(path) {
			return path
		}
		if dir := around(path); dir != "" {
			return dir
		}
		if path != launcher && strings.HasPrefix(filepath.Base(path), "hermes") {
			if dir := behind(path, hops-1); dir != "" {
				return dir
			}
		}
	}
	return around(launcher)
}

// around returns the checkout that holds a launcher or an interpreter, at the deepest
// as <checkout>/venv/bin/python, or else the Hermes that is installed in its environment.
func around(path string) string {
	dir := path
	for range 3 {
		if dir = filepath.Dir(dir); Is(dir) {
			return dir
		}
	}
	return installedIn(filepath.Dir(filepath.Dir(path)))
}

// script returns the text that a launcher runs, or "" for a compiled program.
func script(launcher string) string {
	switch strings.ToLower(filepath.Ext(launcher)) {
	case ".exe":
		return zippedMain(launcher)
	case ".cmd", ".bat":
		text := readText(launcher)
		return decoded(text) + text
	}
	f, err := os.Open(launcher)
	if err != nil {
		return ""
	}
	defer f.Close()
	var magic [2]byte
	if _, err := io.ReadFull(f, magic[:]); err != nil || string(magic[:]) != "#!" {
		return ""
	}
	return readAll(f)
}

// zippedMain returns the __main__.py of the archive at the end of a Windows launcher.
func zippedMain(launcher string) string {
	archive, err := zip.OpenReader(launcher)
	if err != nil {
		return ""
	}
	defer archive.Close()
	f, err := archive.Open("__main__.py")
	if err != nil {
		return ""
	}
	defer f.Close()
	return readAll(f)
}

// decoded returns the Python that a batch file carries as base64.
func decoded(text string) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !strings.ContainsRune(alphabet, r) }) {
		if data, err := base64.RawStdEncoding.DecodeString(word); err == nil && strings.Contains(string(data), "sys.path") {
			return string(data) + "\n"
		}
	}
	return ""
}

// pathsIn returns the absolute paths that a script of sh, cmd or Python names,
// the one that it puts first on sys.path before the others.
func pathsIn(script string) []string {
	var paths []string
	add := func(word string) {
		for _, prefix := range []string{"$HOME/", "${HOME}/", "~/"} {
			if rest, ok := strings.CutPrefix(word, prefix); ok {
				user, _ := os.UserHomeDir()
				word = filepath.Join(user, rest)
			}
		}
		if filepath.IsAbs(word) {
			paths = append(paths, filepath.Clean(word))
		}
	}
	// Python inside single quotes of sh has its own quotes escaped in one of two ways.
	python := strings.NewReplacer(`'"'"'`, `'`, `'\''`, `'`).Replace(script)
	if _, rest, ok := strings.Cut(python, "sys.path.insert(0,"); ok {
		if rest = strings.TrimLeft(rest, " r"); rest != "" {
			dir, _, _ := strings.Cut(rest[1:], rest[:1])
			add(strings.ReplaceAll(dir, `\\`, `\`))
		}
	}
	for line := range strings.Lines(script) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			for _, word := range words(line) {
				add(word)
			}
		}
	}
	return paths
}

// words splits a command line at blanks outside quotes, and drops the quotes.
func words(line string) []string {
	var (
		all   []string
		word  strings.Builder
		quote rune
	)
	for _, r := range line + "\n" {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && strings.ContainsRune(" \t\r\n=", r):
			all = append(all, word.String())
			word.Reset()
		default:
			word.WriteRune(r)
		}
	}
	return all
}
