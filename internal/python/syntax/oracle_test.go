package syntax

import (
	"bufio"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/base/testenv"
)

// oracle is a CPython process that runs testdata/oracle.py.
type oracle struct {
	minor  int
	stdlib string
	in     io.Writer
	out    *bufio.Reader
}

func startOracle(t *testing.T) *oracle {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	python := os.Getenv("HERMES_COMPAT_TEST_PYTHON")
	if python == "" {
		python = testenv.Python(t)
	}
	cmd := exec.CommandContext(t.Context(), python, "-I", "testdata/oracle.py")
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	must(err)
	out, err := cmd.StdoutPipe()
	must(err)
	must(cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test kills it
	o := &oracle{in: in, out: bufio.NewReader(out)}
	greeting, err := o.read()
	must(err)
	minor, stdlib, _ := strings.Cut(greeting, " ")
	o.stdlib = stdlib
	o.minor, err = strconv.Atoi(minor)
	must(err)
	return o
}

func (o *oracle) read() (string, error) {
	var size int
	if _, err := fmt.Fscanln(o.out, &size); err != nil {
		return "", err
	}
	data := make([]byte, size)
	_, err := io.ReadFull(o.out, data)
	return string(data), err
}

// verdict is the outcome of reading one source both ways.
type verdict struct {
	rejection    string // why CPython refuses it
	difference   string // the first one, if both accept it
	nodes, names int    // how many nodes, and how many resolved names, were compared
}

func (o *oracle) compare(t *testing.T, f *File) (v verdict) {
	t.Helper()
	if _, err := fmt.Fprintf(o.in, "%d\n%s", len(f.Src), f.Src); err != nil {
		t.Fatal(err)
	}
	answer, err := o.read()
	if err != nil {
		t.Fatalf("the oracle failed on %.2000q: %v", f.Src, err)
	}
	if reason, rejected := strings.CutPrefix(answer, "!"); rejected {
		return verdict{rejection: reason}
	}
	if len(f.Errors) > 0 {
		line, column := f.Position(f.Errors[0].Offset)
		return verdict{difference: fmt.Sprintf("%d:%d: %s, but CPython accepts it", line, column, f.Errors[0].Message)}
	}
	d := description{rows: map[Node]int{}}
	d.add(f.Root(), 0)
	want := strings.Split(answer, "\n")
	for i, n := range d.nodes[:min(len(d.nodes), len(want))] {
		got := d.columns(i)
		if o.minor == 8 && strings.HasSuffix(n.Text(), ";") {
			got[4] = "?" // 3.8 ends a block before its last semicolon
		}
		for j, column := range strings.Split(want[i], "\t") {
			if column != got[j] && column != "?" && got[j] != "?" {
				line, _ := f.Position(n.Start())
				v.difference = fmt.Sprintf("line %d: got %q, CPython has %q", line, strings.Join(got[:], "\t"), want[i])
				return v
			}
		}
		if n.Kind() == Name && !strings.HasSuffix(want[i], "?") {
			v.names++
		}
	}
	if v.nodes = len(d.nodes); v.nodes != len(want) {
		v.difference = fmt.Sprintf("got %d nodes, CPython has %d", v.nodes, len(want))
	}
	return v
}

// description is a tree in the rows of oracle.py, which has no Paren and nests an elif in a Block.
type description struct {
	nodes  []Node
	depths []int
	rows   map[Node]int
}

func (d *description) add(n Node, depth int) {
	for n.Kind() == Paren {
		n = n.First()
	}
	if n.Has(FlagElif) {
		d.nodes, d.depths = append(d.nodes, n.Child(1)), append(d.depths, depth)
		depth++
	}
	d.rows[n] = len(d.nodes)
	d.nodes, d.depths = append(d.nodes, n), append(d.depths, depth)
	for c := range n.Children() {
		d.add(c, depth+1)
	}
}

func (d *description) columns(row int) [6]string {
	n := d.nodes[row]
	flags := strings.Map(func(r rune) rune {
		if strings.ContainsRune("pie", r) { // ast does not have these
			return -1
		}
		return r
	}, flagLetters(n))
	span := astPosition(n.File(), n.Start()) + "-" + astPosition(n.File(), n.End())
	if k := n.Kind(); (k == FunctionDef || k == ClassDef) && n.First().First().Exists() {
		line, _ := n.File().Position(n.Child(1).Start()) // ast starts it after the decorators
		start := n.File().LineStart(n.Child(1).Start())
		header := string(n.File().Src[start:n.Child(1).Start()])
		span = fmt.Sprintf("%d:%d-%s", line, len(header)-len(strings.TrimLeft(header, " \t\f")), astPosition(n.File(), n.End()))
		if strings.Contains(string(n.File().Src[n.First().End():start]), "\\") {
			span = "?"
		}
	}
	return [6]string{strconv.Itoa(d.depths[row]), kindName(n.Kind()), flags, n.Name(), span, d.meaning(n)}
}

// astPosition counts a column as ast does: from 0, in bytes of UTF-8.
func astPosition(f *File, offset int) string {
	line, _ := f.Position(offset)
	column := offset - f.LineStart(offset)
	if f.coding != nil {
		column = len(f.Decode(f.Src[offset-column : offset]))
	}
	return strconv.Itoa(line) + ":" + strconv.Itoa(column)
}

func (d *description) meaning(n Node) string {
	if path, level := n.Path(); n.Kind() == Dotted {
		return strings.Repeat(".", level) + path
	}
	if value, ok := n.StringValue(); ok {
		return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(value))), 10)
	}
	if n.Kind() == String && strings.Contains(n.Text(), `\N{`) {
		return "?"
	}
	sym := n.Symbol()
	if parent := n.Parent().Kind(); sym == nil || parent == Dotted || parent == Global || parent == Nonlocal {
		return ""
	}
	meaning := sym.Name() + " of " + strconv.Itoa(d.rows[sym.Scope().Node])
	if sym.Scope().Kind == AnnotationScope {
		meaning += "T"
	}
	return meaning
}

func kindName(k Kind) string { return kindNames[k] }

var kindNames = strings.Fields(`Invalid Empty Module Block Bad ExprStmt Assign AugAssign AnnAssign TypeAlias
	Return Raise Delete Assert Pass Break Continue Global Nonlocal Import ImportFrom If While For With Try Match
	FunctionDef ClassDef Alias Dotted Ident Handler WithItem Case Decorators Bases Params Param TypeParams
	TypeParam Keyword CompFor KeyValue Name Attribute Subscript Call String Number Constant Paren Tuple List Set
	Dict ListComp SetComp DictComp GeneratorExp Starred DoubleStarred Lambda IfExp NamedExpr And Or Not Unary
	Binary Compare Await Yield Slice Pattern`)

// flagLetters has a letter for each flag of n, in the order of their declaration.
func flagLetters(n Node) (letters string) {
	for i, letter := range "sdpiea*2k/bfl" {
		if n.Has(1 << i) {
			letters += string(letter)
		}
	}
	return letters
}
