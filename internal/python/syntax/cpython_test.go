package syntax

import (
	"cmp"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These tests compare with the python3 on PATH. Three variables change them:
//
//	HERMES_COMPAT_TEST_PYTHON  another interpreter
//	HERMES_COMPAT_TEST_TREE    a folder to read in place of its standard library
//	HERMES_COMPAT_TEST_FULL    if set, every file and many more mutants

func fullRun() bool { return os.Getenv("HERMES_COMPAT_TEST_FULL") != "" }

// samples returns the paragraphs of testdata/syntax.txt, which between them use the whole grammar.
func samples(tb testing.TB) []string {
	tb.Helper()
	text := strings.ReplaceAll(string(readFile(tb, "testdata/syntax.txt")), "\r\n", "\n")
	return strings.SplitAfter(text, "\n\n")
}

func TestLibraryMatchesCPython(t *testing.T) {
	t.Parallel()
	o := startOracle(t)
	paths := pythonFiles(t, cmp.Or(os.Getenv("HERMES_COMPAT_TEST_TREE"), o.stdlib))
	if !fullRun() {
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
		paths = paths[:min(len(paths), 40)]
	}
	var p Parser
	var nodes, names, rejected int
	for _, path := range paths {
		f := p.Parse(readFile(t, path))
		v := o.compare(t, f)
		nodes, names = nodes+v.nodes, names+v.names
		if v.difference != "" {
			t.Errorf("%s: %s", path, v.difference)
		}
		if v.rejection != "" {
			if rejected++; len(f.Errors) == 0 && o.minor >= 15 {
				t.Errorf("%s: accepted, but CPython says: %s", path, v.rejection)
			}
		}
	}
	t.Logf("Python 3.%d: %d files (it rejects %d), %d nodes, %d resolved names", o.minor, len(paths), rejected, nodes, names)
	if names == 0 {
		t.Error("no name was compared")
	}
}

func TestSamplesMatchCPython(t *testing.T) {
	t.Parallel()
	o := startOracle(t)
	for _, sample := range samples(t) {
		for _, newline := range []string{"\n", "\r\n", "\r"} {
			f := Parse([]byte(strings.ReplaceAll(sample, "\n", newline)))
			v := o.compare(t, f)
			if len(f.Errors) > 0 || v.difference != "" || v.rejection != "" && o.minor >= 15 {
				t.Errorf("%q: errors %v, %+v", f.Src, f.Errors, v)
			}
		}
	}
}

// TestMutantsMatchCPython damages the samples a token or two at a time.
func TestMutantsMatchCPython(t *testing.T) {
	t.Parallel()
	o := startOracle(t)
	if o.minor < 11 {
		t.Skip("older parsers differ from today's on odd input")
	}
	count := 5000
	if fullRun() {
		count = 400_000
	}
	lexeme := regexp.MustCompile(`(?s)\pL\w*|\n[ \t]*|\*\*|:=|->|.`)
	var seeds [][]string
	vocabulary := []string{"\\\n", "\\", "\t", "\f", "\r", "\n", "\n ", "'''", "$", "?", "€", "#", "!", "_"}
	for _, sample := range samples(t) {
		seeds = append(seeds, lexeme.FindAllString(sample, -1))
		vocabulary = append(vocabulary, seeds[len(seeds)-1]...)
	}
	slices.Sort(vocabulary)
	vocabulary = slices.Compact(vocabulary)
	random := rand.New(rand.NewPCG(3, 4))
	var p Parser
	var rejected, newer, failures int
	for range count {
		seed := seeds[random.IntN(len(seeds))]
		src := mutate(random, seed, vocabulary)
		f := p.Parse([]byte(src))
		checkInvariants(t, f)
		v := o.compare(t, f)
		if v.rejection != "" {
			rejected++
		}
		switch {
		case v.rejection == "" && v.difference == "", v.rejection != "" && len(f.Errors) > 0:
		case strings.Contains(v.rejection, "unknown Unicode character name"): // a documented gap
		case o.minor < 15: // the grammar has since changed
			if newer++; v.rejection != "" && o.compare(t, Parse([]byte(strings.Join(seed, "")))).rejection != "" {
				newer--
			}
		default:
			t.Errorf("%q: %+v", src, v)
			if failures++; failures == 40 {
				t.FailNow()
			}
		}
	}
	t.Logf("Python 3.%d: %d mutants, %d invalid, %d read otherwise by this older version", o.minor, count, rejected, newer)
	if newer > count/200 {
		t.Error("too many differences to be changes of grammar; run with Python 3.15 to list them")
	}
}

func mutate(random *rand.Rand, seed, vocabulary []string) string {
	tokens := slices.Clone(seed)
	for range 1 + random.IntN(4)/3 {
		i, j := random.IntN(len(tokens)), random.IntN(len(tokens))
		switch other := vocabulary[random.IntN(len(vocabulary))]; random.IntN(6) {
		case 0:
			tokens[i] = ""
		case 1:
			tokens[i] = other
		case 2:
			tokens[i] += other
		case 3:
			tokens[i] += " " + other + " "
		case 4:
			tokens[i], tokens[j] = tokens[j], tokens[i]
		default:
			clear(tokens[i:min(len(tokens), i+2+j%5)])
		}
	}
	return strings.Join(tokens, "")
}
