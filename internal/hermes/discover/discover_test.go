package discover

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
)

const site = "tree/venv/lib/python3.12/site-packages/"

// tree creates files from pairs of name and content, in which $DIR is their folder.
func tree(t *testing.T, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"HERMES_BUNDLED_PLUGINS", "HERMES_SAFE_MODE", "HERMES_ENABLE_PROJECT_PLUGINS"} {
		t.Setenv(name, "")
	}
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(pair[1], "$DIR", filepath.ToSlash(dir))), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func find(dir string, split bool) *Inventory {
	return Find(home.Home{Dir: filepath.Join(dir, "home")}, &checkout.Checkout{Dir: filepath.Join(dir, "tree"), Version: "0.22.0", Split: split})
}

func want(t *testing.T, plugins []*Plugin, describe func(*Plugin) string, lines ...string) {
	t.Helper()
	var got []string
	for _, p := range plugins {
		got = append(got, describe(p))
	}
	if !slices.Equal(got, lines) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(lines, "\n"))
	}
}

func state(p *Plugin) string { return fmt.Sprintf("%s %s: %s", p.Source, p.Key, p.State) }

func TestManifestShapes(t *testing.T) {
	m, err := ReadManifest(tree(t, "plugin.yml", `
version: 1.10
author: {name: Acme, url: example.com}
kind: " Backend "
manifest_version: "2"
requires_env: [A, {name: B, secret: true}, {url: x}]
requires_plugins: [a, {id: b, version_range: ">=1"}]
hooks: [pre_tool_call]
provides_tools: calc
provides_locales: {id: de}
capabilities: [tools.override, tools.overide]
python_dependencies: [x]
pip_dependencies: [x, z]
config_schema: {n: {type: INT, required: true}}
require_hermes: "1"
something_else: 1
`))
	got := fmt.Sprintln(err, m.Version, m.Author, m.Kind, m.ManifestVersion, m.RequiresEnv, m.RequiresPlugins,
		m.ProvidesHooks, m.ProvidesTools, m.ProvidesLocales, m.Capabilities, m.PythonDependencies, m.ConfigSchema)
	if want := "<nil> 1.1 Acme, example.com backend 2 [{A   false} {B   true}] [{a } {b >=1}] [pre_tool_call] [] [de] [tools.override] [x z] map[n:{integer <nil>  true}]\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	parts := []string{"in quotes", `mean "requires_hermes"`, "item 3 has no name", "provides_tools is not a list", `mean "tools.override"`}
	if !slices.EqualFunc(m.Warnings, parts, strings.Contains) {
		t.Errorf("warnings: %q", m.Warnings)
	}
}

func TestKind(t *testing.T) {
	for _, test := range []struct {
		file, manifest, source string
		want                   Kind
	}{
		{"plugin.yaml", "", "# MemoryProvider", Exclusive},
		{"plugin.yaml", "", strings.Repeat("é", 8000) + "CronScheduler", Exclusive},
		{"plugin.yaml", "", strings.Repeat("x", 8190) + "MemoryProvider", Standalone},
		{"plugin.yaml", "", "register_provider(ProviderProfile())", ModelProvider},
		{"plugin.yaml", "", "register_provider(x)", Standalone},
		{"plugin.yaml", "kind: odd", "MemoryProvider", Standalone},
		{"plugin.json", `{"name": "x"}`, "MemoryProvider", Standalone},
	} {
		if m, err := ReadManifest(tree(t, test.file, test.manifest, "__init__.py", test.source)); err != nil || m.Kind != test.want {
			t.Errorf("%s %q, %.40q: got %s, %v", test.file, test.manifest, test.source, m.Kind, err)
		}
	}
}

func TestSatisfies(t *testing.T) {
	for requirement, want := range map[string]bool{
		"": true, "0.21": true, "0.22": false, ">=0.9, <1": true, "==v0.21.5": true, "!=0.21.5rc1": false,
		">0.21.5": false, "<=0.21.5": true, "~=9.0": true, "soon, <0.21": false,
	} {
		if got := Satisfies(requirement, "v0.21.5-dev+1"); got != want || !Satisfies(requirement, "unknown") {
			t.Errorf("%q: got %v", requirement, got)
		}
	}
}

func TestGate(t *testing.T) {
	dir := tree(t,
		"home/config.yaml", "plugins: {enabled: [a, both, short, future], disabled: [both]}\nmemory: {provider: recall}",
		"home/.env", "TEST_SET=1",
		"tree/plugins/memory/recall/__init__.py", "",
		"tree/plugins/platforms/chat/plugin.yaml", "kind: platform",
		"tree/plugins/web/search/plugin.yaml", "kind: backend",
		"home/plugins/__pycache__/plugin.yaml", "",
		"home/plugins/a/plugin.yaml", "requires_plugins: [short, gone]\nrequires_env: [TEST_SET, TEST_UNSET]\nconfig_schema: {n: {required: true}}",
		"home/plugins/bad/plugin.yaml", "- x",
		"home/plugins/both/plugin.yaml", "",
		"home/plugins/cat/deep/er/plugin.yaml", "",
		"home/plugins/cat/z-z/plugin.yaml", "name: short",
		"home/plugins/future/plugin.yaml", "requires_hermes: '>=1'",
		"home/plugins/model-providers/m/__init__.py", "",
		"home/plugins/own/plugin.yaml", "kind: backend",
		"home/plugins/recall/__init__.py", "MemoryProvider",
		".hermes/plugins/local/plugin.yaml", "")
	t.Chdir(dir)
	t.Setenv("HERMES_ENABLE_PROJECT_PLUGINS", "true")
	in := find(dir, true)
	want(t, in.Plugins, state,
		"bundled memory/recall: enabled", "bundled platforms/chat: deferred", "bundled web/search: enabled",
		"user a: enabled", "user bad: invalid", "user both: disabled", "user cat/z-z: enabled", "user future: incompatible",
		"user model-providers/m: enabled", "user own: not enabled", "user recall: not selected", "project local: not enabled")
	want(t, in.Order, (*Plugin).Module,
		"hermes_plugins.cat__z_z", "hermes_plugins.a", "plugins.memory.recall", "_hermes_user_provider_m", "hermes_plugins.web__search")
	if a := in.Order[1]; !slices.Equal(a.MissingEnv, []string{"TEST_UNSET"}) || !slices.EqualFunc(a.Notes, []string{"settings.n is required", `"gone"`}, strings.Contains) {
		t.Errorf("a: %q, %q", a.MissingEnv, a.Notes)
	}
	t.Setenv("HERMES_SAFE_MODE", "1")
	want(t, find(dir, true).Order, state)
}

func TestCycle(t *testing.T) {
	in := find(tree(t, "home/config.yaml", "plugins: {enabled: [a, b, c]}", "home/plugins/a/plugin.yaml", "requires_plugins: [b]",
		"home/plugins/b/plugin.yaml", "requires_plugins: [a]", "home/plugins/c/plugin.yaml", ""), true)
	want(t, in.Order, func(p *Plugin) string { return p.Key }, "a", "b", "c")
	if !slices.EqualFunc(in.Warnings, []string{"cycle"}, strings.Contains) {
		t.Errorf("warnings: %q", in.Warnings)
	}
}

func TestPrecedenceByEra(t *testing.T) {
	dir := tree(t, "tree/plugins/a/plugin.yaml", "", "home/plugins/copy/plugin.yaml", "name: a", "home/plugins/p/plugin.yaml", "",
		site+"p-1.dist-info/entry_points.txt", "[hermes_agent.plugins]\np = p")
	want(t, find(dir, false).Plugins, state, "bundled a: replaced", "user a: not enabled", "user p: replaced", "entrypoint p: not enabled")
	want(t, find(dir, true).Plugins, state, "bundled a: not enabled", "user a: replaced", "user p: not enabled", "entrypoint p: replaced")
}

func TestEntryPoints(t *testing.T) {
	dir := tree(t,
		site+"a-1.dist-info/entry_points.txt", "[console_scripts]\nx = y\n[hermes_agent.plugins]\r\na = ns.a.plugin:register [x]\n"+
			"[hermes_agent.plugin_capabilities]\na.tools.override = ns.a.plugin:register [x]\n",
		site+"a-1.dist-info/METADATA", "Name: a\nVersion: 1.0\n\nVersion: 2",
		site+"a-1.dist-info/RECORD", "ns/a/__init__.py,,\nns/a/plugin.py,,\nhelper.py,,\ntests/__init__.py,,\n../../../bin/x.py,,\n",
		site+"ns/a/__init__.py", "", site+"ns/a/plugin.py", "", site+"ns/other.py", "", site+"helper.py", "", site+"tests/__init__.py", "",
		site+"b-1.dist-info/entry_points.txt", "[hermes_agent.plugins]\nb = b",
		site+"__editable___b_1_finder.py", "import sys\nMAPPING: dict[str, str] = {'b': '$DIR/b/lib'}\n",
		"b/lib/__init__.py", "MemoryProvider",
		site+"c-1.dist-info/entry_points.txt", "[hermes_agent.memory_providers]\nc = c",
		site+"c-1.dist-info/direct_url.json", `{"url": "file://$DIR/my%20c", "dir_info": {"editable": true}}`,
		"my c/src/c.py", "",
		site+"easy-install.pth", "import sys\n$DIR/d\n",
		"d/d.egg-info/entry_points.txt", "[hermes_agent.plugins]\nd = d", "d/d/__init__.py", "",
		site+"hermes_agent-1.dist-info/entry_points.txt", "[hermes_agent.plugins]\nown = tools")
	short := strings.NewReplacer(filepath.ToSlash(dir)+"/"+site, "", filepath.ToSlash(dir), "")
	want(t, find(dir, true).Plugins, func(p *Plugin) string {
		return short.Replace(filepath.ToSlash(fmt.Sprintf("%s %s %s %v %v", p.Module(), p.Version, p.Kind, p.Capabilities, p.Package.Paths)))
	}, "ns.a.plugin 1.0 standalone [tools.override] [helper.py ns/a]", "b  exclusive [] [/b/lib]", "c  exclusive [] [/my c/src/c.py]", "d  standalone [] [/d/d]")
}
