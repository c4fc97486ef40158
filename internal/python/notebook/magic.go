package notebook

import (
	"regexp"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// runsLine has the magics that run the rest of their line as Python, with the letters of their options that take a value.
var runsLine = map[string]string{"time": "", "timeit": "nrpv", "prun": "lsTD", "lprun": "fmDTu", "mprun": "fT", "memit": "rti", "debug": "b"}

// runsCell has the magics whose cell is Python.
var runsCell = map[string]reach{
	"time": shared, "capture": shared, "prun": shared, "debug": shared, "memit": shared, "mprun": shared, "lprun": shared,
	"snakeviz": shared, "pyinstrument": shared, "ipytest": shared,
	"timeit": local, "python": separate, "python3": separate, "pypy": separate,
}

var (
	magicName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^%%?(\w+)(?:[ \t]+|$)`) })
	option    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(--[a-z][\w-]*|-[A-Za-z]\S*)(?:[ \t]+|$)(\S*[ \t]*)`)
	})
	compound  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:for|while|if|with|async|def|class)\b`) })
	automagic = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(?:pip|conda|mamba|uv|cd|ls|ll|cat|cp|mv|rm|mkdir|rmdir|env|run|load|load_ext|reload_ext|autoreload|matplotlib|history|who|whos|reset|config) [^\n]*\s*$`)
	})
)

// isAutomagic reports whether a cell that is not Python is one magic without its "%".
func isAutomagic(source string) bool { return automagic().MatchString(source) }

// A finder looks for IPython's syntax, which starts where a Python statement could.
type finder struct {
	view
	source string
}

func findMagics(source string) view {
	f := &finder{source: source}
	// top holds while a cell magic may come, and first until there is a line of code.
	top, first := true, true
	for i := 0; i < len(source); i++ {
		line := i
		for i < len(source) && strings.IndexByte(" \t\f", source[i]) >= 0 {
			i++
		}
		if i == len(source) || strings.IndexByte("#\r\n", source[i]) >= 0 {
			i = f.lineEnd(i)
			continue
		}
		isCellMagic := top && strings.HasPrefix(source[i:], "%%")
		if isCellMagic && !f.hasPythonBody(i) {
			f.add(line, len(source), opaque)
			break
		}
		if first && i > line {
			f.add(line, line, indented)
		}
		top, first = isCellMagic, isCellMagic
		i = f.statement(i)
	}
	return f.view
}

func (f *finder) add(start, end int, shown form) {
	f.masks = append(f.masks, mask{Span: syntax.Span{Start: start, End: end}, form: shown})
}

func (f *finder) hasPythonBody(i int) bool {
	line := f.source[i:f.lineEnd(i)]
	name := magicName().FindStringSubmatch(line)
	if name == nil {
		return false
	}
	f.cellMagics++
	reach, ok := runsCell[name[1]]
	if args := strings.Fields(line[len(name[0]):]); name[1] == "writefile" && len(args) == 1 && strings.HasSuffix(args[0], ".py") {
		reach, ok = separate, true
	}
	f.reach = max(f.reach, reach)
	return ok
}

func (f *finder) lineEnd(i int) int {
	if n := strings.IndexAny(f.source[i:], "\r\n"); n >= 0 {
		return i + n
	}
	return len(f.source)
}

// next returns the offset after the character at i, of which CRLF is one.
func (f *finder) next(i int) int {
	if strings.HasPrefix(f.source[i:], "\r\n") {
		return i + 2
	}
	return min(i+1, len(f.source))
}

// statement passes the logical line that starts at i, and returns its end.
func (f *finder) statement(i int) int {
	if strings.IndexByte("%!?/,;", f.source[i]) >= 0 {
		return f.magic(i, beforeSimple)
	}
	return f.python(i, true)
}

// python passes Python to the end of its logical line. If that is a whole line, it may assign a magic's result or ask for help.
func (f *finder) python(start int, whole bool) int {
	depth, i := 0, start
	for i < len(f.source) {
		c := f.source[i]
		switch i++; c {
		case '\r', '\n':
			if depth == 0 {
				return i - 1
			}
		case '#':
			i = f.lineEnd(i)
		case '\\':
			i = f.next(i)
		case '"', '\'':
			i = f.stringEnd(i - 1)
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(depth-1, 0)
		case '=':
			if value := strings.TrimLeft(f.source[i:], " \t"); whole && depth == 0 && value != "" && (value[0] == '!' || value[0] == '%') {
				return f.magic(len(f.source)-len(value), beforeExpression)
			}
		case '?':
			if rest := strings.TrimLeft(f.source[i:], " \t"); whole && depth == 0 && (rest == "" || strings.IndexByte("#\r\n", rest[0]) >= 0) {
				f.add(start, i, opaque)
			}
		}
	}
	return i
}

func (f *finder) stringEnd(i int) int {
	quote := f.source[i : i+1]
	if long := strings.Repeat(quote, 3); strings.HasPrefix(f.source[i:], long) {
		quote = long
	}
	for i += len(quote); i < len(f.source); {
		switch c := f.source[i]; {
		case strings.HasPrefix(f.source[i:], quote):
			return i + len(quote)
		case c == '\n' && len(quote) == 1:
			return i
		case c == '\\':
			i++
		}
		i = f.next(i)
	}
	return i
}

// magic masks the magic or shell command at start, up to the Python that it runs, and returns the end of its logical line.
func (f *finder) magic(start int, before form) int {
	end := f.lineEnd(start)
	code := f.source[start:end]
	shown := opaque
	for name := magicName().FindStringSubmatch(code); name != nil; name = magicName().FindStringSubmatch(code) {
		valued, runs := runsLine[name[1]]
		if !runs {
			if name[1] == "pylab" && before == beforeSimple {
				shown = pylab
			}
			break
		}
		code = withoutOptions(code[len(name[0]):], valued)
	}
	if code != "" && strings.IndexByte("%!?/,;#", code[0]) < 0 {
		if before == beforeSimple && compound().MatchString(code) {
			before = beforeCompound
		}
		f.add(start, end-len(code), before)
		last := f.python(end-len(code), false)
		if last > end && f.source[end-1] != '\\' {
			f.spills++
		}
		return last
	}
	for end < len(f.source) && f.source[end-1] == '\\' {
		end = f.lineEnd(f.next(end))
	}
	f.add(start, end, shown)
	return end
}

// withoutOptions takes the options off the start of a magic's arguments.
func withoutOptions(arguments, valued string) string {
	for found := option().FindStringSubmatch(arguments); found != nil; found = option().FindStringSubmatch(arguments) {
		name, length := found[1], len(found[0])
		if name[1] == '-' || strings.IndexAny(name, valued) != len(name)-1 {
			length -= len(found[2])
		}
		arguments = arguments[length:]
	}
	return arguments
}
