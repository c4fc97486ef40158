package site

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/python/requirement"
)

//go:embed run_pip.py
var runPip string

// fetch has the user's installer put a release and its dependencies into the cache.
func (p *Project) fetch(ctx context.Context, spec string, r requirement.Requirement) (*Site, error) {
	p.Progress("Fetching " + spec)
	python, err := firstPython(ctx, p.pythons())
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s for pip or uv to install, as %w; activate the project's environment, or name a wheel or a folder", spec, err)
	}
	sum := sha256.Sum256([]byte(python.kind + strings.ToLower(spec[len(r.Name):])))
	dir, err := cached(fmt.Sprintf("%s-%s-%x", requirement.Key(r.Name), url.PathEscape(r.Pinned()), sum[:6]), func(dir, scratch string) error {
		name, words := p.installer(ctx, python)
		if words == nil {
			return fmt.Errorf("cannot fetch %s: %s has no pip, and neither pip nor uv is on PATH; install one, or name a wheel or a folder", spec, python.path)
		}
		cmd := exec.CommandContext(ctx, words[0], append(words[1:], "--only-binary", ":all:", "--target", dir, spec)...)
		cmd.WaitDelay = time.Second
		// These settings say where to install, and so do not apply. All others are the user's.
		cmd.Env = append(os.Environ(), "TMPDIR="+scratch, "PIP_USER=0", "PIP_REQUIRE_VIRTUALENV=0", "PIP_PREFIX=", "PIP_ROOT=", "NO_COLOR=1")
		out, err := cmd.CombinedOutput()
		if err == nil && newSite(spec, dir).Distribution(r.Name) == nil {
			err = errors.New("it installed nothing")
		}
		if err != nil {
			return fmt.Errorf("%s could not fetch %s (%w):\n%s\nCheck the name, the version, the network and your index settings. "+
				"Only wheels are taken: for a release without one, name its unpacked source or an environment that has it", name, spec, err, lastLines(string(out)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s := newSite(spec, dir)
	s.Environment, s.Named = true, s.Distribution(r.Name)
	return s, nil
}

// installer returns the start of a command that installs for python: its own pip, or the uv that made its environment, or what is on PATH.
func (p *Project) installer(ctx context.Context, python *interpreter) (name string, words []string) {
	pip := func(with *interpreter, more ...string) []string {
		return append([]string{with.path, "-B", "-c", runPip, "install", "--quiet", "--no-input", "--no-compile", "--disable-pip-version-check"}, more...)
	}
	hasPip := func(python *interpreter) bool { return newSite("", python.dirs...).Locate("pip") != "" }
	if hasPip(python) {
		return "pip", pip(python)
	}
	uv, err := exec.LookPath("uv")
	if err != nil || !strings.Contains(readText(p.Prefix, "pyvenv.cfg"), "\nuv =") {
		if other, err := firstPython(ctx, pythonsOnPath()); err == nil && hasPip(other) {
			return "pip", pip(other, "--python-version", python.version)
		}
	}
	if err != nil {
		return "", nil
	}
	return "uv", []string{uv, "pip", "install", "--quiet", "--python", python.path}
}

// lastLines returns the end of an installer's output, indented and without credentials.
func lastLines(output string) string {
	const most, longest = 8, 400
	var masker secret.Masker
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		masker.AddVariable(name, value)
	}
	// An index whose address lacks its scheme is printed as it was typed.
	output = regexp.MustCompile(`[^\s/'"]+:[^\s/]+@`).ReplaceAllString(secret.Addresses(masker.Mask(output)), "xxxxx@")
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	lines = lines[max(0, len(lines)-most):]
	for i, line := range lines {
		if line = strings.TrimSpace(line); len(line) > longest { // as a list of all versions is
			line = strings.ToValidUTF8(line[:longest/2]+" ... "+line[len(line)-longest/2:], "")
		}
		lines[i] = "  " + line
	}
	return strings.Join(lines, "\n")
}
