package site

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/python/requirement"
)

// Forms names what [Project.Open] takes.
const Forms = "a folder, a wheel or name==version"

// A Project is the Python environment that some code runs in.
type Project struct {
	// Prefix is the folder of the environment, or "" for the python on PATH.
	Prefix string
	// Why says how it was chosen.
	Why string
	// Progress is told of each step that may take long.
	Progress func(step string)
}

// FindProject returns the active environment, or else a .venv or venv at or above path, or else the python on PATH.
func FindProject(path string) *Project {
	p := &Project{Why: "the python on PATH", Progress: func(string) {}}
	take := func(dir, why string) bool {
		if dir != "" && len(packageFolders(dir)) > 0 {
			p.Prefix, _ = filepath.Abs(dir) // it was just read
			p.Why = why
		}
		return p.Prefix != ""
	}
	conda := os.Getenv("CONDA_PREFIX")
	// Conda activates its base environment in every shell, so that says nothing of this project.
	if take(os.Getenv("VIRTUAL_ENV"), "VIRTUAL_ENV") || os.Getenv("CONDA_DEFAULT_ENV") != "base" && take(conda, "CONDA_PREFIX") {
		return p
	}
	dir, _ := filepath.Abs(path) // the walk reports a path that cannot be found
	for last := ""; dir != last; dir, last = filepath.Dir(dir), dir {
		if take(filepath.Join(dir, ".venv"), "the project's environment") || take(filepath.Join(dir, "venv"), "the project's environment") {
			return p
		}
	}
	take(conda, "CONDA_PREFIX")
	return p
}

// Installed returns what the project's environment has installed.
func (p *Project) Installed(ctx context.Context) (*Site, error) {
	if p.Prefix != "" {
		return Installed(disk.Resolved(p.Prefix)), nil
	}
	python, err := firstPython(ctx, pythonsOnPath())
	if err != nil {
		return nil, fmt.Errorf("no environment is active, there is no .venv or venv, and %w", err)
	}
	if len(python.dirs) == 0 {
		return nil, fmt.Errorf("%s has no packages installed", python.path)
	}
	s := newSite(python.path, python.dirs...)
	s.Environment = true
	return s, nil
}

// Open returns the version that a user has named, in one of the [Forms].
func (p *Project) Open(ctx context.Context, spec string) (*Site, error) {
	info, err := os.Stat(spec)
	r, parseErr := requirement.Parse(spec)
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(strings.ToLower(spec), suffix) }
	switch shown := secret.Addresses(spec); {
	case err == nil && info.IsDir():
		dir, err := disk.RealPath(spec)
		if err == nil {
			_, err = os.ReadDir(dir)
		}
		if err != nil {
			return nil, err
		}
		s := ofFolder(dir)
		if len(s.Dirs) == 1 && len(s.Roots()) == 0 && !s.hasNamespace() {
			return nil, fmt.Errorf("%s holds no Python package; name a checkout, a package or an environment", shown)
		}
		return s, nil
	case strings.Contains(spec, "://"):
		return nil, fmt.Errorf("%s is an address; download it, and name %s", shown, Forms)
	case slices.ContainsFunc([]string{".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip"}, hasSuffix):
		return nil, fmt.Errorf("%s is a source archive, and building one runs its code; unpack it and name the folder, or name a wheel", shown)
	case err == nil && info.Mode().IsRegular() && hasSuffix(".whl"):
		p.Progress("Unpacking " + spec)
		return openWheel(ctx, spec)
	case err == nil:
		return nil, fmt.Errorf("%s is neither a folder nor a wheel; name %s", shown, Forms)
	case parseErr == nil && r.Pinned() != "" && r.Marker == "":
		return p.fetch(ctx, spec, r)
	case strings.ContainsAny(spec, "<>=~@") && !strings.ContainsAny(spec, `/\`):
		return nil, fmt.Errorf("%s does not name one version; write it as name==version, such as django==5.2", shown)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: no such file or folder; name %s, or for Go MODULE@VERSION", shown, Forms)
	}
	return nil, err
}

// An interpreter is a Python that has answered.
type interpreter struct {
	path string
	// version is such as "3.12", and kind tells apart those that need other wheels.
	version, kind string
	// dirs are those of its sys.path that hold installed packages.
	dirs []string
}

// describeSelf imports only what is built in, so no file of the working directory runs.
const describeSelf = `import sys; print("%d.%d" % sys.version_info[:2], repr((sys.version, sys.platform)), *sys.path, sep="\n")`

// firstPython returns the first of the programs that runs.
func firstPython(ctx context.Context, programs []string) (*interpreter, error) {
	for _, path := range programs {
		cmd := exec.CommandContext(ctx, path, "-B", "-c", describeSelf)
		cmd.Env = append(os.Environ(), "PYTHONIOENCODING=utf-8")
		out, err := cmd.Output()
		lines := strings.FieldsFunc(string(out), func(c rune) bool { return c == '\r' || c == '\n' })
		if err != nil || len(lines) < 2 {
			continue
		}
		python := &interpreter{path: path, version: lines[0], kind: lines[1]}
		for _, dir := range lines[2:] {
			if s := Installed(dir); s != nil && disk.IsDir(dir) {
				python.dirs = append(python.dirs, s.Dirs...)
			}
		}
		return python, nil
	}
	return nil, errors.New("no python on PATH runs")
}

func pythonsOnPath() (found []string) {
	for _, name := range []string{"python3", "python"} {
		if path, err := exec.LookPath(name); err == nil {
			found = append(found, path)
		}
	}
	return found
}

// pythons returns the programs that may be the project's Python, best first.
func (p *Project) pythons() (found []string) {
	for _, name := range []string{"bin/python", "Scripts/python.exe", "python.exe"} {
		if p.Prefix != "" && disk.IsFile(p.Prefix, name) {
			found = append(found, filepath.Join(p.Prefix, name))
		}
	}
	return append(found, pythonsOnPath()...)
}
