// Package standin holds what a Python plugin imports in place of Hermes when
// the user has no checkout: the Python package hermes_standin, and the table
// that tells it which modules exist and which names are gone.
//
// The stand-in shows whether a plugin loads, never that it works.
// docs/loading.md says what it serves.
package standin

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

// The patterns name files, not folders, so that byte code left by a Python
// that ran here is never shipped.
//
//go:embed hermes_standin/*.py hermes_standin/hermes-tree/*.py
//go:embed hermes_standin/hermes-tree/*/*.py hermes_standin/hermes-tree/*/*/*.py
var files embed.FS

// dependencies are the modules that Hermes v0.20.3 installs with itself on every system.
const dependencies = `certifi croniter cryptography dotenv fastapi fire httpx jinja2 jwt markdown openai packaging pathspec PIL
	prompt_toolkit psutil pydantic python_multipart requests rich ruamel tenacity urllib3 uvicorn websockets yaml`

// ComesWithHermes reports whether a top-level module is there wherever Hermes is, though the stand-in does not bring it.
func ComesWithHermes(module string) bool {
	return slices.Contains(strings.Fields(dependencies), module)
}

// Files returns a tree that holds the folder hermes_standin. Write it to a
// folder on Python's search path, and call hermes_standin.install with the
// path of a file that holds a [Table].
func Files() fs.FS { return files }
