package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/base/testenv"
)

func TestMedianTakesEachFigureOnItsOwn(t *testing.T) {
	samples := []usage{{wall: 9, cpu: 2, peakBytes: 50}, {wall: 1, cpu: 4, peakBytes: 70}, {wall: 5, cpu: 8, peakBytes: 10}}
	if got, want := medianUsage(samples), (usage{wall: 5, cpu: 4, peakBytes: 50}); got != want {
		t.Errorf("median of three = %v, want %v", got, want)
	}
	if got, want := medianUsage(samples[:2]), (usage{wall: 5, cpu: 3, peakBytes: 60}); got != want {
		t.Errorf("median of two = %v, want %v", got, want)
	}
}

func TestSidesTakeTurns(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	side := func(mark string) command {
		return command{mark, []string{testenv.Python(t), "-Sc", "import sys; print(end=sys.argv[2], file=open(sys.argv[1], 'a')); sys.exit(1)", log, mark}}
	}
	prepare := func() error { _, err := side("-").run(nil); return err }
	if _, _, err := (comparison{ours: side("a"), peer: side("b"), runs: 2, prepare: prepare}).measure(); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(log); err != nil || string(got) != "-ab-ba-ab" {
		t.Errorf("order = %q, %v; want -ab-ba-ab", got, err)
	}
}

func TestFailedRunIsNotMeasured(t *testing.T) {
	broken := command{"broken", []string{testenv.Python(t), "-Sc", "import sys; print('no such path', file=sys.stderr); sys.exit(2)"}}
	if _, err := broken.run(nil); err == nil || !strings.Contains(err.Error(), "no such path") {
		t.Errorf("err = %v, want the command's complaint", err)
	}
}
