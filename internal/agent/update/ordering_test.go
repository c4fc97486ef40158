package update

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/base/testenv"
)

// buildHermes returns the real program. Without stubs, it lacks the way to the three functions.
func buildHermes(t *testing.T, version string, stubs bool) string {
	t.Helper()
	dir := t.TempDir()
	program := filepath.Join(dir, programName())
	args := []string{"build", "-o", program, "-ldflags=-s -X github.com/hermes-compat/hermes-compat/internal/base/version.release=" + version}
	if !stubs {
		source, err := filepath.Abs("../../cli/hostcli/update.go")
		must(t, err)
		write(t, filepath.Join(dir, "update.go"), strings.ReplaceAll(read(t, source), "update.CompatCommand", `"__gone"`))
		overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{source: filepath.Join(dir, "update.go")}})
		must(t, err)
		write(t, filepath.Join(dir, "overlay.json"), string(overlay))
		args = append(args, "-overlay", filepath.Join(dir, "overlay.json"))
	}
	if output, err := exec.Command("go", append(args, "../../../cmd/hermes")...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return read(t, program)
}

// expect runs a command, and checks its exit code and that its output has some texts, in order.
func expect(t *testing.T, cmd *exec.Cmd, code int, texts ...string) {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%v: %v, want exit code %d\n%s", cmd.Args[1:], err, code, output)
	}
	rest := string(output)
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("%v: %q is missing or out of order in\n%s", cmd.Args[1:], text, output)
		}
	}
}

// Of the two programs only one has the stubs. So an update finishes, or fails,
// by what the new program has, whatever the running updater has itself.
func TestGoUpdaterReachesTheStubsAfterTheSwap(t *testing.T) {
	with, without := buildHermes(t, "with-stubs", true), buildHermes(t, "without-stubs", false)
	target, root := filepath.Join(t.TempDir(), programName()), t.TempDir()
	write(t, target, without)
	hermes := func(args ...string) *exec.Cmd {
		cmd := exec.Command(target, args...)
		cmd.Env = append(cmd.Environ(), "HOME="+root, "HERMES_HOME="+root, "HERMES_INSTALL_DIR=", "PATH=")
		return cmd
	}
	plain := publish(t, tarOf(t, programName(), with))
	expect(t, hermes("update", "--from", plain, "--check"), 0, "0 plugins in 1 profile", "0 will break")

	for name, text := range map[string]string{
		"config.yaml":                           "plugins: {enabled: [board]}\n",
		"plugins/board/plugin.yaml":             "",
		"plugins/board/__init__.py":             "import os\nfrom tools.board import draw\n",
		"plugins/dead/plugin.yaml":              "",
		"plugins/dead/__init__.py":              "from tools.approval import set_current_session_key\n",
		"plugins/fine/plugin.yaml":              "",
		"plugins/fine/__init__.py":              "import os\n",
		"profiles/work/plugins/sum/plugin.yaml": "",
		"profiles/work/plugins/sum/go.mod":      "module example.com/sum\n\ngo 1.26\n",
		"profiles/work/plugins/sum/main.go":     "package main\n\nimport \"example.com/sdk\"\n\nfunc main() { sdk.Run() }\n",
	} {
		write(t, filepath.Join(root, name), text)
	}
	expect(t, hermes("update", "--from", plain, "--check"), 0, "sum is written in Go", "0 will break, 1 broken already")
	breaking := publish(t, zipOf(t, programName(), with,
		"manifests/py.yaml", "version: 1\nname: py\nlanguage: python\nmoves: [{from: 'tools.board:draw', to: 'tools.canvas:draw'}]\n",
		"manifests/sdk.yaml", "version: 1\nname: sdk\nlanguage: go\nmoves: [{from: 'example.com/sdk:Run', note: gone}]\n"))
	verdicts := []string{
		"board will break (enabled in profile default", "__init__.py:2: tools.board.draw -> tools.canvas.draw",
		"dead is broken already", "-> tools.approval_context.set_current_session_key",
		"sum will break (not enabled in profile work", "main.go:5: example.com/sdk.Run -> (removed)",
		"4 plugins in 2 profiles", "2 will break, 1 broken already",
	}
	expect(t, hermes("update", "--from", breaking, "--check"), 1, verdicts...)
	expect(t, hermes("--version"), 0, "without-stubs")
	saved := filepath.Join(root, ".plugin-compat-report.json")
	if _, err := os.Stat(saved); err == nil {
		t.Error("--check wrote the report file")
	}

	const notice = "1 plugin uses import paths that are gone, and will fail on them: board (1)"
	expect(t, hermes("update", "--from", breaking), 0, append(verdicts, "Updated", notice, "complete")...)
	if text := read(t, saved); !strings.Contains(text, notice) {
		t.Errorf("the report file lacks the notice:\n%s", text)
	}
	expect(t, hermes("--version"), 0, "with-stubs")

	// Installed updaters rely on these words and answers, so they are spelt out.
	expect(t, hermes("__manifests"), 0, `{"version":1,"manifests":["`)
	expect(t, hermes("__plugin-compat", "compat_report"), 0, "{}\n")
	expect(t, hermes("__plugin-compat", "removal_in_effect"), 0, "true\n")
	summary := hermes("__plugin-compat", "summary_lines")
	summary.Stdin = strings.NewReader("{}")
	expect(t, summary, 0, "[]\n")

	expect(t, hermes("update", "--from", publish(t, tarOf(t, programName(), without))), 2, "Updated", "did not finish", "calling compat_report")
	expect(t, hermes("--version"), 0, "without-stubs")
}

// oldUpdater behaves as Hermes's does: it starts from the old checkout, and imports the three names only in its last step.
const oldUpdater = `import sys

def notice():
    from hermes_cli.plugin_compat import compat_report, removal_in_effect, summary_lines
    report = compat_report(force=True)
    print("finished", report, removal_in_effect(), summary_lines(report))

print("running", flush=True)
sys.stdin.read()
notice()
`

func TestPythonUpdaterReachesTheStubsAfterTheSwap(t *testing.T) {
	shipped := read(t, "../standin/hermes_standin/hermes-tree/hermes_cli/plugin_compat.py")
	// With the old module the updater would finish too, with other words.
	const old = "compat_report = removal_in_effect = summary_lines = lambda *a, **k: 'old'\n"
	for _, c := range []struct {
		name, stubs, want string
		finishes          bool
	}{
		{"with the stubs", shipped, "finished {} True []", true},
		{"without the module", "", "No module named 'hermes_cli.plugin_compat'", false},
		{"without one name", strings.ReplaceAll(shipped, "def removal_in_effect", "def other"), "cannot import name 'removal_in_effect'", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			for name, text := range map[string]string{
				"checkout/hermes_cli/__init__.py": "", "checkout/hermes_cli/update.py": oldUpdater, "checkout/hermes_cli/plugin_compat.py": old,
				"new/hermes_cli/__init__.py": "",
			} {
				write(t, filepath.Join(dir, name), text)
			}
			if c.stubs != "" {
				write(t, filepath.Join(dir, "new/hermes_cli/plugin_compat.py"), c.stubs)
			}
			cmd := exec.CommandContext(t.Context(), testenv.Python(t), "-B", "-S", "-m", "hermes_cli.update")
			var stderr bytes.Buffer
			cmd.Env, cmd.Stderr = append(cmd.Environ(), "PYTHONPATH="+filepath.Join(dir, "checkout")), &stderr
			stdin, err := cmd.StdinPipe()
			must(t, err)
			pipe, err := cmd.StdoutPipe()
			must(t, err)
			must(t, cmd.Start())
			stdout := bufio.NewReader(pipe)
			_, err = stdout.ReadString('\n')
			must(t, err)

			must(t, os.Rename(filepath.Join(dir, "checkout"), filepath.Join(dir, "old")))
			must(t, os.Rename(filepath.Join(dir, "new"), filepath.Join(dir, "checkout")))
			must(t, stdin.Close())

			rest, err := io.ReadAll(stdout)
			must(t, err)
			err = cmd.Wait()
			if output := string(rest) + stderr.String(); (err == nil) != c.finishes || !strings.Contains(output, c.want) {
				t.Errorf("it ended with %v, and without %q:\n%s", err, c.want, output)
			}
		})
	}
}
