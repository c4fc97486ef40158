package baseline

import (
	"path/filepath"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// The sample is frozen: every later release must read it so.
func TestVersion1(t *testing.T) {
	b, err := Open("../../../testdata/formats/baseline/v1.json", false)
	if err != nil {
		t.Fatal(err)
	}
	moved := func(line int, source string) finding.Finding {
		return finding.Finding{File: "../../../testdata/formats/baseline/plugin/a.py", Line: line, Rule: finding.Moved, Severity: finding.Error, Old: "m.f", Source: source}
	}
	if fresh := b.Filter([]finding.Finding{moved(40, "from m import (f)"), moved(50, "    y = m.f()")}); len(fresh) != 0 {
		t.Errorf("moved and edited lines are new: %+v", fresh)
	}
	fresh := b.Filter([]finding.Finding{moved(1, "new = m.f"), moved(40, "from m import f"), moved(50, "    x  =  m.f()")})
	if len(fresh) != 1 || fresh[0].Line != 1 {
		t.Errorf("the third use should be the one on line 1: %+v", fresh)
	}
}

func TestAcceptRefusesWhatAnotherRunHasWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "baseline.json")
	open := func() *Baseline {
		b, err := Open(path, true)
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	for _, file := range []string{"made.py", "renewed.py"} {
		first, second := open(), open()
		if err := first.Accept([]finding.Finding{{File: file, Rule: finding.Moved, Severity: finding.Error}}, nil, nil); err != nil {
			t.Fatal(err)
		}
		if err := second.Accept(nil, nil, nil); err == nil {
			t.Errorf("the entry of %s was overwritten", file)
		}
	}
}
