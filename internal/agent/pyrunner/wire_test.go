package pyrunner

import (
	"testing"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

func TestBadResultsAreErrors(t *testing.T) {
	p := loaded(t, `
ring = []; ring.append(ring)
deep = []
for _ in range(20000): deep = [deep]
def register(ctx):
    ctx.register_hook("pre_llm_call", lambda code: eval(code))
`)
	for code, want := range map[string]string{
		"'x' * (17 << 20)":          "raised ValueError: the result cannot be sent as JSON: it is over 16 MiB",
		"ring":                      "raised ValueError: the result cannot be sent as JSON: Circular",
		"deep":                      "nested too deeply",
		"float('nan')":              "raised ValueError: the result cannot be sent",
		"{1}":                       "raised TypeError: the result cannot be sent",
		"{}['x' * (17 << 20)]":      "raised KeyError: 'xxx",
		"'\\ud800 \\n é'":           `"? \n é"`,
		"input()":                   "raised EOFError",
		"__import__('sys').exit(2)": "raised SystemExit: 2",
	} {
		contains(t, p.call(p.Hooks[0].ID, map[string]any{"code": code}), want)
	}
	contains(t, p.call(99, nil), "no callback 99")
	contains(t, p.request("dance", nil, nil).Error(), "-32601")
	contains(t, p.request(protocol.MethodLoad, p.load, nil).Error(), "once")
}

func TestOutputGoesToStderr(t *testing.T) {
	p := loaded(t, `
import os, subprocess, sys
print("printed", end="")
os.write(1, b"written")
subprocess.run([sys.executable, "-c", "import sys; print('child', repr(sys.stdin.read()))"])
def register(ctx): pass
`)
	contains(t, p.output(), "printed", "written", "child ''")
}

func TestAHungCallbackBlocksNothing(t *testing.T) {
	p := loaded(t, `
import threading
both = threading.Barrier(2)
def register(ctx): ctx.register_command("meet", lambda _: both.wait() * 0)
`)
	first := make(chan string)
	go func() { first <- p.call(p.Commands[0].ID, nil, "") }()
	equal(t, []string{p.call(p.Commands[0].ID, nil, ""), <-first}, []string{`"0"`, `"0"`})
}
