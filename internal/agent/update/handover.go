package update

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/check/moveset"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/plugincompat"
)

// The hidden commands through which an old updater asks a new program. Their names,
// arguments and JSON are frozen: the updaters that use them are already installed.
const (
	ManifestsCommand = "__manifests"
	CompatCommand    = "__plugin-compat"
)

// The limits on a question to the new program.
const (
	answerTimeout = 30 * time.Second
	largestAnswer = 64 << 20
)

// manifestsAnswer is the output of ManifestsCommand. It may gain fields.
type manifestsAnswer struct {
	Version int `json:"version"`
	// Manifests are YAML documents, in version 1 of their format.
	Manifests []string `json:"manifests"`
}

// ownManifests returns the moves that this release holds plugins to. Those of
// Go's standard library are not among them, as its old paths go on working.
func ownManifests() []*manifest.Manifest {
	return slices.DeleteFunc(slices.Clone(moveset.Defaults()), func(m *manifest.Manifest) bool { return m.Name == "go-std" })
}

// AnswerManifests is the new program's side of ManifestsCommand.
func AnswerManifests(w io.Writer) error {
	answer := manifestsAnswer{Version: 1}
	for _, m := range ownManifests() {
		answer.Manifests = append(answer.Manifests, string(m.YAML()))
	}
	return json.NewEncoder(w).Encode(answer)
}

// Moves returns the manifests of the release's program and those in its archive, chained.
// One in the archive replaces the program's of the same name.
func (r *Release) Moves(ctx context.Context) (*manifest.Set, error) {
	var all []*manifest.Manifest
	for _, file := range r.manifests {
		m, err := manifest.Parse(file.name, file.data)
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	var answer manifestsAnswer
	if err := ask(ctx, r.program, nil, &answer, ManifestsCommand); err != nil && len(all) == 0 {
		return nil, fmt.Errorf("the new program does not give its manifests: %w", err)
	}
	for _, text := range answer.Manifests {
		m, err := manifest.Parse("the new program's manifest", []byte(text))
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(all, func(other *manifest.Manifest) bool { return other.Name == m.Name && other.Language == m.Language }) {
			all = append(all, m)
		}
	}
	if len(all) == 0 {
		return nil, errors.New("the release has no manifest")
	}
	return manifest.Chain(all...)
}

// AnswerCompat is the new program's side of CompatCommand. It runs one of the three
// functions of package plugincompat. Argument and result are JSON.
func AnswerCompat(function string, argument io.Reader, w io.Writer) error {
	var result any
	switch function {
	case "compat_report":
		result = plugincompat.CompatReport()
	case "removal_in_effect":
		result = plugincompat.RemovalInEffect()
	case "summary_lines":
		var report map[string][]string
		if err := json.NewDecoder(argument).Decode(&report); err != nil {
			return fmt.Errorf("summary_lines needs a report on its standard input: %w", err)
		}
		result = plugincompat.SummaryLines(report)
	default:
		return fmt.Errorf("there is no function %q", function)
	}
	return json.NewEncoder(w).Encode(result)
}

// Notices is the last step of an update: the old updater, still running, calls the three
// functions in the program that has replaced it. It returns what that has to say about
// plugins, and whether the old paths which those use are gone already.
func Notices(ctx context.Context, program string) (lines []string, removed bool, err error) {
	var report json.RawMessage
	for _, step := range []struct {
		function string
		result   any
	}{{"compat_report", &report}, {"removal_in_effect", &removed}, {"summary_lines", &lines}} {
		if err := ask(ctx, program, report, step.result, CompatCommand, step.function); err != nil {
			return nil, false, fmt.Errorf("calling %s in the new program: %w", step.function, err)
		}
	}
	return lines, removed, nil
}

// start shows that a program starts, and returns the first line of its version.
func start(ctx context.Context, program string) (string, error) {
	output, err := run(ctx, program, nil, "--version")
	if err == nil && firstLine(output) == "" {
		err = errors.New("it prints no version")
	}
	return firstLine(output), err
}

func ask(ctx context.Context, program string, input []byte, result any, args ...string) error {
	output, err := run(ctx, program, input, args...)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(output, result); err != nil {
		return fmt.Errorf("its answer is not the JSON expected: %w", err)
	}
	return nil
}

func run(ctx context.Context, program string, input []byte, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, fmt.Errorf("no answer after %s", answerTimeout))
	defer cancel()
	stdout, stderr := &head{limit: largestAnswer}, &head{limit: 1 << 10}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(input), stdout, stderr, time.Second
	switch err := cmd.Run(); {
	case err == nil:
		return stdout.data, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case firstLine(stderr.data) != "":
		return nil, fmt.Errorf("%w: %s", err, firstLine(stderr.data))
	default:
		return nil, err
	}
}

func firstLine(text []byte) string {
	line, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
	return strings.TrimSpace(line)
}

// head keeps the start of what is written to it.
type head struct {
	data  []byte
	limit int
}

func (h *head) Write(text []byte) (int, error) {
	h.data = append(h.data, text[:min(len(text), h.limit-len(h.data))]...)
	return len(text), nil
}
