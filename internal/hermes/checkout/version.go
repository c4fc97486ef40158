package checkout

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/hermes-compat/hermes-compat/internal/base/gitread"
)

// gitTimeout bounds all questions to git together: a version is not worth a wait.
const gitTimeout = 2 * time.Second

// version asks the sources that Hermes itself asks, in its order. Releases from
// late September on have no __version__, and only the last two sources need git.
func version(dir string) string {
	if v := literal(readText(Core(dir), "__init__.py"), "__version__"); v != "" {
		return v
	}
	var stamp struct{ BaseVersion, Source, Commit string }
	if json.Unmarshal([]byte(readText(dir, "install-stamp.json")), &stamp) == nil && stamp.BaseVersion != "" {
		if stamp.Source != "git" || stamp.Commit == head(dir) {
			return stamp.BaseVersion
		}
	}
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		return "" // git would answer for a repository further up
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	if v := highestRelease(git(ctx, dir, "tag", "--merged", "HEAD", "--list", "v*")); v != "" {
		return v
	}
	tag := git(ctx, dir, "describe", "--tags", "--abbrev=0", "--match", "v2[0-9][0-9][0-9].*", "HEAD")
	if tag == "" {
		return ""
	}
	_, project, _ := strings.Cut(git(ctx, dir, "cat-file", "blob", "refs/tags/"+tag+":pyproject.toml"), "[project]")
	project, _, _ = strings.Cut(project, "\n[")
	return literal(project, "version")
}

// highestRelease returns the highest X.Y.Z among tags. Dates have the same form
// and are told apart by their four-digit year.
func highestRelease(tags string) string {
	best := ""
	for tag := range strings.FieldsSeq(tags) {
		if semver.Canonical(tag) == tag && semver.Prerelease(tag) == "" &&
			len(semver.Major(tag)) < len("v2000") && semver.Compare(tag, best) > 0 {
			best = tag
		}
	}
	return strings.TrimPrefix(best, "v")
}

// literal returns the string that a line `name = "..."` of Python or TOML assigns.
func literal(source, name string) string {
	for line := range strings.Lines(source) {
		left, right, _ := strings.Cut(line, "=")
		left, _, _ = strings.Cut(left, ":")
		right = strings.TrimSpace(right)
		if strings.TrimRight(left, " \t") != name || right == "" || right[0] != '"' && right[0] != '\'' {
			continue
		}
		if value, _, closed := strings.Cut(right[1:], right[:1]); closed {
			return value
		}
	}
	return ""
}

// head returns the commit that is checked out in dir, or "". The usual layout is
// read directly, which saves every check a process.
func head(dir string) string {
	text := strings.TrimSpace(readText(dir, ".git", "HEAD"))
	ref, symbolic := strings.CutPrefix(text, "ref: ")
	if symbolic {
		text = strings.TrimSpace(readText(dir, ".git", ref))
	}
	if _, err := os.Stat(filepath.Join(dir, ".git")); text != "" || err != nil {
		return text
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	return git(ctx, dir, "rev-parse", "--verify", "HEAD")
}

// git returns the output of a command that only reads, or "" if it fails.
func git(ctx context.Context, dir string, args ...string) string {
	out, err := gitread.Command(ctx, dir, args...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}
