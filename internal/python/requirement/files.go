package requirement

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"go.yaml.in/yaml/v3"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// A File is what one file of a project requires.
type File struct {
	Lines []Line
	// Includes are the files that it names with -r or -c, as written.
	Includes []string
}

// IsFile reports whether a path is named as a file that states requirements.
func IsFile(path string) bool {
	name, folder := strings.ToLower(filepath.Base(path)), strings.ToLower(filepath.Base(filepath.Dir(path)))
	switch filepath.Ext(name) {
	case ".txt", ".in":
		return strings.Contains(name, "requirements") || strings.HasPrefix(name, "constraints") || folder == "requirements"
	case ".yml", ".yaml":
		return strings.HasPrefix(name, "environment") || strings.HasPrefix(name, "plugin.")
	}
	return name == "pyproject.toml" || name == "setup.cfg" || name == "setup.py" || name == "pipfile"
}

// Read returns the requirements in the text of a file, which has LF line ends. Its name tells the format.
func Read(name, text string) (f File, err error) {
	switch name = strings.ToLower(name); cmp.Or(filepath.Ext(name), filepath.Base(name)) {
	case ".toml", "pipfile":
		err = f.readTOML(text)
	case ".yml", ".yaml":
		err = f.readYAML(text)
	case ".cfg":
		f.readConfig(text)
	case ".py":
		f.readScript(text)
	default:
		f.readList(text, 1)
	}
	return f, err
}

// at returns a function that adds a line which could be read.
func (f *File) at(number int) func(Line, bool) {
	return func(l Line, ok bool) {
		if l.Number = number; ok {
			f.Lines = append(f.Lines, l)
		}
	}
}

// readList reads pip's format, from a text that starts on the line first.
func (f *File) readList(text string, first int) {
	var joined strings.Builder
	start := first
	for i, line := range strings.Split(text+"\n", "\n") {
		line, _, _ = strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
		line, continued := strings.CutSuffix(strings.TrimRight(line, " "), `\`)
		if joined.WriteString(line); continued {
			continue
		}
		line = strings.TrimSpace(joined.String())
		for _, option := range []string{"--requirement", "--constraint", "-r", "-c"} {
			if path, ok := strings.CutPrefix(line, option); ok {
				f.Includes = append(f.Includes, strings.Trim(path, `= "'`))
			}
		}
		line, _, _ = strings.Cut(line, " --") // such as --hash
		f.at(start)(standardLine(line))
		joined.Reset()
		start = first + i + 1
	}
}

func (f *File) readConfig(text string) {
	section, key := "", ""
	for i, line := range strings.Split(text, "\n") {
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
			continue
		case line[0] == '[':
			section, key = strings.Trim(line, "[] \t"), ""
			continue
		case line[0] != ' ' && line[0] != '\t':
			end := strings.IndexAny(line, "=:")
			key, line = strings.TrimSpace(line[:max(end, 0)]), line[end+1:]
		}
		if section == "options.extras_require" || section == "options" && slices.Contains([]string{"install-requires", "tests-require"}, Key(key)) {
			f.readList(line, i+1)
		}
	}
}

// readScript takes every string of setup.py that is a requirement, as the lists often reach setup() through variables.
func (f *File) readScript(text string) {
	file := new(syntax.Parser).Parse([]byte(text))
	for literal := range file.Nodes(syntax.String) {
		if value, ok := literal.StringValue(); ok {
			number, _ := file.Position(literal.Start())
			f.readList(value, number)
		}
	}
}

func (f *File) readYAML(text string) error {
	var top struct {
		Conda  yaml.Node `yaml:"dependencies"`
		Python yaml.Node `yaml:"python_dependencies"`
		Pip    yaml.Node `yaml:"pip_dependencies"`
	}
	if err := yaml.Unmarshal([]byte(text), &top); err != nil {
		return err
	}
	standard := slices.Concat(top.Python.Content, top.Pip.Content)
	for _, entry := range top.Conda.Content {
		if len(entry.Content) == 2 && entry.Content[0].Value == "pip" {
			standard = append(standard, entry.Content[1].Content...)
		} else {
			f.at(entry.Line)(condaLine(entry.Value))
		}
	}
	for _, entry := range standard {
		f.readList(entry.Value, entry.Line)
	}
	return nil
}

func (f *File) readTOML(text string) error {
	var (
		parser       unstable.Parser
		table        []string
		number, seen = 1, 0
		visit        func(path []string, n *unstable.Node)
	)
	keyOf := func(n *unstable.Node) (parts []string) {
		for key := n.Key(); key.Next(); {
			parts = append(parts, string(key.Node().Data))
		}
		return parts
	}
	visit = func(path []string, n *unstable.Node) {
		switch n.Kind {
		case unstable.KeyValue:
			visit(slices.Concat(path, keyOf(n)), n.Value())
		case unstable.String:
			number, seen = number+strings.Count(text[seen:n.Raw.Offset], "\n"), int(n.Raw.Offset)
			f.at(number)(tomlLine(path, string(n.Data)))
		default:
			for child := n.Children(); child.Next(); {
				visit(path, child.Node())
			}
		}
	}
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			visit(table, n)
		} else {
			table = keyOf(n)
		}
	}
	return parser.Error()
}

// tomlLine reads the string at a path of keys in pyproject.toml or a Pipfile, if that is a place for requirements.
func tomlLine(path []string, value string) (Line, bool) {
	at := slices.IndexFunc(path, func(key string) bool { return strings.HasSuffix(key, "dependencies") || key == "dependency-groups" })
	pipenv := len(path) > 1 && (path[0] == "packages" || path[0] == "dev-packages")
	if pipenv {
		at = 0
	}
	switch {
	case at < 0:
		return Line{}, false
	case !pipenv && (at < 2 || path[1] != "poetry" && path[1] != "pixi"):
		return standardLine(value)
	case len(path) == at+2, len(path) == at+3 && path[at+2] == "version":
		return poetryLine(path[at+1], path[len(path)-1], value)
	}
	return Line{}, false
}
