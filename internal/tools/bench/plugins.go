package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	listedPlugins = 20
	bareStarts    = 60

	listedPlugin = `import json
from hermes_constants import get_hermes_home

def add(args, **kwargs):
    return json.dumps(args["a"] + args["b"])

def register(ctx):
    ctx.register_tool(name="add", toolset="math", schema={"name": "add", "parameters": {"type": "object"}}, handler=add)
    ctx.register_hook("pre_tool_call", lambda **kwargs: None)
`
)

// listBesidePython compares "plugins list" over a home of small plugins with bare starts of the same Python, in turn.
// If any plugin does not load there is no comparison, since failing is quick.
func listBesidePython(c config, scratch string) ([]comparison, error) {
	// A version manager's shim would slow down one side only.
	executable, err := exec.Command(c.python, "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.python, err)
	}
	python, home := strings.TrimSpace(string(executable)), filepath.Join(scratch, "home")
	files := map[string]string{"config.yaml": "plugins:\n  enabled:\n"}
	for i := range listedPlugins {
		name := fmt.Sprint("plugin-", i)
		files["config.yaml"] += "    - " + name + "\n"
		files["plugins/"+name+"/plugin.yaml"], files["plugins/"+name+"/__init__.py"] = "name: "+name+"\n", listedPlugin
	}
	for name, text := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	for name, value := range map[string]string{"HERMES_HOME": home, "HERMES_PYTHON": python} {
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}

	ours := command{"plugins list", []string{c.binary, "plugins", "list", "--user", "--host", "none"}}
	output, err := ours.output("--json")
	if err != nil {
		return nil, err
	}
	var rows []struct{ Load string }
	if err := json.Unmarshal(output, &rows); err != nil {
		return nil, fmt.Errorf("reading the report of %s: %w", ours.name, err)
	}
	loaded := 0
	for _, row := range rows {
		if row.Load == "loaded" {
			loaded++
		}
	}
	if loaded != listedPlugins {
		return nil, fmt.Errorf("%d of %d plugins loaded:\n%s", loaded, listedPlugins, output)
	}
	return []comparison{{
		title: fmt.Sprintf("plugins list: %d plugins", listedPlugins), ours: ours, runs: c.runs,
		peer: command{fmt.Sprintf("%d bare Pythons", bareStarts), []string{python, "-c", "pass"}}, peerTimes: bareStarts,
	}}, nil
}
