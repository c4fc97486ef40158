package backup

import (
	"errors"
	"runtime"
	"strings"
	"testing"
)

// killedAt runs do, stops it dead at its nth checkpoint, and reports whether it
// got that far. The store defers nothing but closing and unlocking, so the disk
// is left as by a kill.
func (b bench) killedAt(n int, do func()) (killed bool) {
	b.checkpoint = func() {
		if n--; n < 0 {
			killed = true
			runtime.Goexit()
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		do()
	}()
	<-done
	b.checkpoint = func() {}
	return killed
}

// atEveryCheckpoint calls try with 0, 1, ... until it reports that the run
// ended before that checkpoint.
func atEveryCheckpoint(t *testing.T, try func(b bench, n int) bool) {
	n := 0
	for try(newBench(t, "a", "b", "sub/c"), n) {
		n++
	}
	if n < 10 {
		t.Errorf("only %d checkpoints were reached", n)
	}
}

func (b bench) wantWhole(contents ...string) {
	b.Helper()
	for _, name := range []string{"a", "b", "sub/c"} {
		if got := content(b, b.path(name)); got != contents[0] && got != contents[1] {
			b.Fatalf("%s holds %q, want one of %q", name, got, contents)
		}
	}
}

func TestKilledWriteThenUndo(t *testing.T) {
	atEveryCheckpoint(t, func(b bench, n int) bool {
		killed := b.killedAt(n, func() { b.fix("1", "a", "b", "sub/c") })
		b.wantWhole("0", "1")
		if out, err := b.Undo(b.root); len(out.Failed) > 0 || err != nil && !errors.Is(err, ErrNothingToUndo) {
			t.Fatalf("checkpoint %d: undo gave %v, %v", n, out, err)
		}
		b.want("a=0 b=0 sub/c=0")
		if left := b.stored(); len(left) > 0 {
			t.Fatalf("checkpoint %d: the store still holds %v", n, left)
		}
		return killed
	})
}

func TestKilledWriteIsFinishedAndUndoneAsOne(t *testing.T) {
	atEveryCheckpoint(t, func(b bench, n int) bool {
		b.fix("1", "a", "b", "sub/c")
		fix := func() { b.write(b.plan("2", "a", "b", "sub/c")) }
		killed := b.killedAt(n, fix)
		b.killedAt(n/2, fix)
		b.wantWhole("1", "2")
		fix()
		b.want("a=2 b=2 sub/c=2")
		b.wantOutcome(b.undo("."), 3)
		b.want("a=1 b=1 sub/c=1")
		return killed
	})
}

func TestKilledUndoIsFinished(t *testing.T) {
	atEveryCheckpoint(t, func(b bench, n int) bool {
		b.fix("1", "a", "b", "sub/c")
		killed := b.killedAt(n, func() { b.undo(".") })
		b.wantWhole("0", "1")
		if out, err := b.Undo(b.root); len(out.Failed) > 0 || err != nil && !errors.Is(err, ErrNothingToUndo) {
			t.Fatalf("checkpoint %d: undo gave %v, %v", n, out, err)
		}
		b.want("a=0 b=0 sub/c=0")
		return killed
	})
}

func TestEditDuringWriteSurvives(t *testing.T) {
	refusals := 0
	atEveryCheckpoint(t, func(b bench, n int) bool {
		changes := b.plan("1", "a", "b", "sub/c")
		b.checkpoint = func() {
			if n--; n == -1 {
				put(t, b.path("b"), "x")
			}
		}
		out := b.write(changes)
		if n >= 0 {
			return false
		}
		b.want("a=1 b=x sub/c=1")
		for _, f := range out.Failed {
			if refusals++; !strings.Contains(f.Err.Error(), "changed since it was read") {
				t.Errorf("got %v", f)
			}
		}
		return true
	})
	if refusals == 0 {
		t.Error("no edit was reported")
	}
}
