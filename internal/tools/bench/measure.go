package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"time"
)

// A comparison is two commands that do the same job.
type comparison struct {
	title      string
	ours, peer command
	runs       int
	// peerTimes, if set, is how many runs of the peer in turn count as one.
	peerTimes int
	// wallOnly is for runs so short that the system's CPU and memory counts mean little.
	wallOnly bool
	// prepare, if set, is called before each round, and is not measured.
	prepare func() error
	// confirm, if set, is called after the last round, and fails if the job was not done.
	confirm func() error
}

// A command is a checker: it exits 0 or, with findings, 1. Any other end is a
// failure, which must not pass for a fast run.
type command struct {
	name string
	args []string
}

// usage is what a run cost. peakBytes is 0 where the system does not tell.
type usage struct {
	wall, cpu time.Duration
	peakBytes int64
}

// measure returns the median usage of each side, after a run that warms the
// file cache. The sides alternate, and so does which goes first.
func (c comparison) measure() (ours, peer usage, err error) {
	sides := [2]command{c.ours, c.peer}
	times := [2]int{1, max(c.peerTimes, 1)}
	var samples [2][]usage
	for round := range c.runs + 1 {
		if c.prepare != nil {
			if err := c.prepare(); err != nil {
				return usage{}, usage{}, err
			}
		}
		for turn := range sides {
			side := (round + turn) % len(sides)
			u, err := sides[side].repeat(times[side])
			if err != nil {
				return usage{}, usage{}, err
			}
			if round > 0 {
				samples[side] = append(samples[side], u)
			}
		}
	}
	if c.confirm != nil {
		err = c.confirm()
	}
	return medianUsage(samples[0]), medianUsage(samples[1]), err
}

// repeat runs the command n times in turn, and returns what that cost in all.
func (c command) repeat(n int) (total usage, err error) {
	for range n {
		u, err := c.run(nil)
		if err != nil {
			return usage{}, err
		}
		total = usage{total.wall + u.wall, total.cpu + u.cpu, max(total.peakBytes, u.peakBytes)}
	}
	return total, nil
}

// run executes the command once. A nil stdout discards its output.
func (c command) run(stdout io.Writer) (usage, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return usage{}, fmt.Errorf("%s: %w\n%s", c.name, err, stderr.Bytes())
	}
	state := cmd.ProcessState
	return usage{wall: wall, cpu: state.UserTime() + state.SystemTime(), peakBytes: peakBytes(state)}, nil
}

// output runs the command with further arguments and returns what it printed.
func (c command) output(extra ...string) ([]byte, error) {
	var stdout bytes.Buffer
	_, err := command{c.name, slices.Concat(c.args, extra)}.run(&stdout)
	return stdout.Bytes(), err
}

func medianUsage(samples []usage) usage {
	return usage{
		wall:      median(samples, func(u usage) time.Duration { return u.wall }),
		cpu:       median(samples, func(u usage) time.Duration { return u.cpu }),
		peakBytes: median(samples, func(u usage) int64 { return u.peakBytes }),
	}
}

func median[T ~int64](samples []usage, field func(usage) T) T {
	sorted := slices.SortedFunc(slices.Values(samples), func(a, b usage) int { return cmp.Compare(field(a), field(b)) })
	n := len(sorted)
	return (field(sorted[(n-1)/2]) + field(sorted[n/2])) / 2
}
