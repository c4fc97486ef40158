package requirement

import (
	"fmt"
	"strings"
	"testing"
)

func TestAdmits(t *testing.T) {
	for text, versions := range map[string]string{
		"a":            "1 2.0rc1",
		"a==2.0":       "2 2.0.0 2.0+cpu -2.0.1 -2.0rc1 -1!2.0",
		"a==2.*":       "2 2.9.1 -3 -20",
		"a!=2.1.*":     "2.0 2.10 -2.1.4",
		"a~=2.1":       "2.1 2.10 -2.0 -3.0",
		"a~=2.1.3":     "2.1.10 -2.2",
		"a>=2.9,<3":    "2.10 2.9.post1 -2.9rc1 -2.9.dev0 -3.0a1 -3",
		"a>2,<=2.1rc2": "2.0.1 2.1b3 2.1.dev1 2.1c2 -2.post1 -2.1",
		"a===odd":      "odd -1",
	} {
		r, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		for version := range strings.FieldsSeq(versions) {
			if version, out := strings.CutPrefix(version, "-"); r.Admits(version) == out {
				t.Errorf("%s admits %s: %v", text, version, out)
			}
		}
	}
}

// Each line that rules out version 5.2 is listed with its replacement, and that under --keep-old.
func TestRead(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"requirements.txt", "# a==1\n-r base.txt\nA[x] == 3.2 \\\n  --hash=sha256:00\nb>=3,<4 ; os_name == 'nt'\t# why\nc>=3\n-e .\nd~=3.1",
			"[base.txt] 3 A[x]==5.2|A[x]>=3.2,<6 5 b>=5.2,<6; os_name == 'nt'|b>=3,<6; os_name == 'nt' 8 d>=5.2,<6|d>=3.1,<6"},
		{"pyproject.toml", "[project]\nname = 'a==1'\ndependencies = [\n 'a<4',\n]\noptional-dependencies.x = ['b==3']\n" +
			"[tool.poetry.dependencies]\nc = '^3.2'\nd = {version = '~5.1', extras = ['e<1']}\nf = '^5.0'\ng = '^3 || ^5'",
			`[] 4 a>=5.2,<6|a<6 6 b==5.2|b>=3,<6 8 c = ">=5.2,<6"|c = ">=3.2,<6" 9 version = ">=5.2,<6"|version = ">=5.1,<6"`},
		{"Pipfile", "[packages]\na = '==3'\nb = '*'\n[dev-packages]\nc = {version = '<4'}\n[requires]\npython_version = '3'",
			`[] 2 a = "==5.2"|a = ">=3,<6" 5 version = ">=5.2,<6"|version = "<6"`},
		{"setup.cfg", "[metadata]\nname = a<1\n[options]\ninstall_requires =\n    a<4\n\n    b\n[options.extras_require]\nx = c==3",
			"[] 5 a>=5.2,<6|a<6 9 c==5.2|c>=3,<6"},
		{"setup.py", "needs = [\n  'a<4']\nsetup(name='x', install_requires=needs)", "[] 2 a>=5.2,<6|a<6"},
		{"environment.yml", "dependencies:\n- forge::a=3.2=py_0\n- b=5\n- c >=3,<4\n- pip:\n  - d==3",
			"[] 2 forge::a>=5.2,<6|forge::a>=3.2,<6 4 c>=5.2,<6|c>=3,<6 6 d==5.2|d>=3,<6"},
		{"plugin.yaml", "name: x\npython_dependencies: [a==3]", "[] 2 a==5.2|a>=3,<6"},
	} {
		f, err := Read(c.name, c.text)
		got := fmt.Sprint(f.Includes)
		for _, l := range f.Lines {
			if !l.Admits("5.2") {
				got += fmt.Sprintf(" %d %s|%s", l.Number, l.For("5.2", false), l.For("5.2", true))
			}
		}
		if err != nil || got != c.want || !IsFile(c.name) {
			t.Errorf("%s: %v\n got %s\nwant %s", c.name, err, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("[project]\ndependencies = ['a<4']")
	f.Add("dependencies:\n- a=3")
	f.Fuzz(func(_ *testing.T, text string) {
		for _, name := range []string{"a.toml", "a.yml", "a.cfg", "a.py", "a.txt"} {
			file, _ := Read(name, text)
			for _, l := range file.Lines {
				l.For("5.2", l.Admits("5.2"))
			}
		}
	})
}
