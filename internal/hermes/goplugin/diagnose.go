package goplugin

import (
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// diagnose turns the output of a failed build into a failure. Its place is the first
// in the plugin's own code that names something missing, or else the first of any kind:
// a moved symbol also leaves its import unused, which the compiler reports earlier.
func diagnose(dir, output string, cause error) *protocol.Failure {
	output = strings.TrimSpace(output)
	var first *protocol.Failure
	for _, match := range regexp.MustCompile(`(?m)^(.+?\.go):(\d+)(?::\d+)?: (.*)$`).FindAllStringSubmatch(output, -1) {
		file := filepath.Clean(match[1])
		if relative, err := filepath.Rel(dir, file); err == nil {
			file = relative
		}
		if !filepath.IsLocal(file) {
			continue
		}
		line, _ := strconv.Atoi(match[2]) // digits
		message := strings.TrimSuffix(strings.TrimSpace(match[3]), "; to add it:")
		failure := &protocol.Failure{
			Stage: "build", Message: message, File: filepath.ToSlash(file), Line: line,
			Missing: missing(filepath.Join(dir, file), message), Detail: output,
		}
		if failure.Missing != "" {
			return failure
		}
		if first == nil {
			first = failure
		}
	}
	if first != nil {
		return first
	}
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "go: downloading ") {
			return &protocol.Failure{Stage: "build", Message: strings.TrimSpace(line), Detail: output}
		}
	}
	return failed("go build: %v", cause)
}

// missing returns the package, or "package.Name", that a message about file did not find.
func missing(file, message string) string {
	absent := regexp.MustCompile(`^(?:no required module provides package|cannot find module providing package) ([^\s;:]+)|^package (\S+) is not in std`)
	if match := absent.FindStringSubmatch(message); match != nil {
		return match[1] + match[2]
	}
	match := regexp.MustCompile(`^undefined: ([^\s.]+)\.(\S+)`).FindStringSubmatch(message)
	if match == nil {
		return ""
	}
	syntax, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
	if err != nil {
		return ""
	}
	for _, spec := range syntax.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // it has parsed
		unversioned, _, _ := module.SplitPathVersion(imported)
		name := path.Base(unversioned)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if name == match[1] {
			return imported + "." + match[2]
		}
	}
	return ""
}
