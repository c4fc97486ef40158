// Package security reads a plugin's files for what the security scan of Hermes's catalog objects to.
// What is looked for, and how much it weighs, are facts from NousResearch/hermes-agent (MIT).
package security

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/hermes-compat/hermes-compat/internal/base/textfile"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// Level is how much a hit weighs.
type Level int

// The levels.
const (
	Caution Level = iota // a reviewer is asked to look at it
	Older                // the catalog lets it pass, but older releases refuse to install it
	Refused
	Unread // the file could not be read, so nothing is known of it
)

// Hit is something that the scan has found. It never holds text of the file, which may be a secret.
type Hit struct {
	// File is relative to the plugin, with forward slashes. Line is 0 for a whole file.
	File    string
	Line    int
	Level   Level
	Subject string
}

const (
	maxFileSize = 256 << 20

	skippedFolders = ".git .mypy_cache .pytest_cache .ruff_cache .tox .venv __pycache__ node_modules venv"
	codeFiles      = ".bash .js .php .pl .py .rb .sh .ts"
	textFiles      = codeFiles + " .cfg .conf .css .html .ini .jl .json .md .r .tex .toml .txt .xml .yaml .yml"
	binaryFiles    = ".app .bin .com .dat .deb .dll .dmg .dylib .exe .msi .rpm .so"
)

func among(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// Scan returns the hits in the folder dir, by file and line.
func Scan(dir string) (hits []Hit, err error) {
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		file, ext := filepath.Join(dir, name), strings.ToLower(path.Ext(name))
		switch {
		case err != nil:
		case among(skippedFolders, path.Base(name)):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type() == fs.ModeSymlink:
			if leaves(dir, file) {
				hits = append(hits, Hit{name, 0, Refused, "a link that leaves the plugin"})
			}
		case !entry.Type().IsRegular():
		case among(binaryFiles, ext):
			hits = append(hits, Hit{name, 0, Caution, "a binary file"})
		case among(textFiles, ext):
			var data []byte
			data, err = walk.Read(file, nil, maxFileSize)
			hits = append(hits, scanText(name, string(textfile.ToUTF8(data)))...)
		}
		if err != nil {
			hits = append(hits, Hit{name, 0, Unread, err.Error()})
		}
		return nil
	})
	return hits, err
}

// leaves reports whether a link points outside dir, even at nothing.
func leaves(dir, link string) bool {
	target, err := filepath.EvalSymlinks(link)
	if err != nil {
		if target, err = os.Readlink(link); !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(link), target)
		}
	}
	return err != nil || !walk.Within(dir, filepath.Clean(target))
}

func scanText(name, text string) (hits []Hit) {
	// Lines and spaces are those of Python, in which the catalog's scan is written.
	text = strings.Map(func(c rune) rune {
		if c == '\r' {
			return '\n'
		} else if c != '\n' && unicode.IsSpace(c) {
			return ' '
		}
		return c
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	in, lower := kindOf(name), strings.ToLower(text)
	candidates := slices.DeleteFunc(slices.Clone(matchers()), func(m matcher) bool {
		return in.code && m.scope&notInCode != 0 || !m.mayMatch(lower)
	})
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		lower, first := strings.ToLower(line), len(hits)
		for i := range candidates {
			m := &candidates[i]
			if !m.mayMatch(lower) || !m.matches(line) || slices.ContainsFunc(hits[first:], func(h Hit) bool { return h.Subject == m.subject }) {
				continue
			}
			if !in.inert(m.scope, line) {
				hits = append(hits, Hit{name, number, m.level, m.subject})
			} else if m.level != Caution {
				hits = append(hits, Hit{name, number, Older, m.subject})
			}
		}
	}
	return hits
}

// kind is what a file is for, by its name.
type kind struct {
	code, docs, locale bool
	// aside is set for tests and the changelog.
	aside   bool
	comment string
}

func kindOf(name string) (k kind) {
	name = strings.ToLower(name)
	folder, base := path.Split(name)
	top, _, _ := strings.Cut(folder, "/")
	ext := path.Ext(base)
	inFolder := func(names string) bool {
		return slices.ContainsFunc(strings.Split(folder, "/"), func(part string) bool { return among(names, part) })
	}
	named := func(globs string) bool {
		return slices.ContainsFunc(strings.Fields(globs), func(glob string) bool { ok, _ := path.Match(glob, base); return ok })
	}
	k.code = among(codeFiles, ext)
	// A skill, and the note that is shown after installing, are orders to the agent.
	k.docs = among(".html .md .txt", ext) && !inFolder("skills optional-skills") && !named("skill.md after-install.md") ||
		among(".yaml .yml", ext) && folder == ".github/workflows/"
	k.locale = among(".yaml .yml", ext) && folder == "locales/"
	k.aside = among("fixtures spec specs test testing tests", top) || inFolder("__fixtures__ __mocks__ __tests__") ||
		named("changelog.md test_* tests_* *_test"+ext+" *_tests"+ext+" *.test"+ext+" *.spec"+ext)
	if among(".js .php .ts", ext) {
		k.comment = "//"
	} else if k.code {
		k.comment = "#"
	}
	return k
}

// inert reports whether a line stands where the catalog takes a rule one level lower.
func (k kind) inert(s scope, line string) bool {
	rest, isComment := strings.CutPrefix(strings.TrimSpace(line), k.comment)
	return k.aside || k.docs && s&inDocs == 0 || k.locale && s&(inDocs|inLocales) == 0 ||
		k.comment != "" && isComment && strings.IndexAny(rest, "!:") != 0
}
