package hostcli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/hermes-compat/hermes-compat/internal/cli"
)

// signalBase plus a signal's number is the exit code that shells expect after it.
const signalBase = 128

// signalled is the cause of a context that a signal ended.
type signalled syscall.Signal

func (s signalled) Error() string { return syscall.Signal(s).String() }

// untilSignal returns a context that ends when the process is asked to. Until stop is called, no signal that
// can be caught ends the process: that would skip a roll-back, or orphan plugins, which have process groups of their own.
func untilSignal() (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	ending, brokenPipe := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(ending, cli.EndingSignals()...)
	signal.Notify(brokenPipe, syscall.SIGPIPE) // writing to a closed stdout is now an ordinary error
	go func() {
		select {
		case got := <-ending:
			number, _ := got.(syscall.Signal)
			cancel(signalled(number))
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(ending)
		signal.Stop(brokenPipe)
		cancel(nil)
	}
}
