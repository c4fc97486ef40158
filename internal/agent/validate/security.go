package validate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hermes-compat/hermes-compat/internal/agent/host"
	"github.com/hermes-compat/hermes-compat/internal/base/disk"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/hermes/checkout"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/goplugin"
	"github.com/hermes-compat/hermes-compat/internal/hermes/home"
	"github.com/hermes-compat/hermes-compat/internal/hermes/security"
)

const scanTimeout = 5 * time.Minute

// securityScan judges the plugin's files with the checkout's scanner or, if there is none, the built-in rules.
func (v *validation) securityScan(ctx context.Context) error {
	hits, err := security.Scan(v.plugin.Dir)
	if err != nil {
		return err
	}
	basis := "the built-in rules"
	if c := v.Checkout; c != nil && hasScanner(c) {
		if theirs, err := v.scanWithCheckout(ctx); err != nil {
			v.warn(v.layout.at(), Catalog, "Hermes's own security scan could not be run: "+err.Error(), "")
		} else {
			basis = strings.TrimSpace("the scanner of Hermes " + c.Version)
			if hits = missed(hits, theirs, !c.Split || c.Window); len(hits) > 0 {
				basis += " and the built-in rules"
			}
			hits = append(theirs, hits...)
		}
	}
	var refused []finding.Finding
	for _, hit := range hits {
		f := v.warn(place{file: hit.File, line: hit.Line}, Security, "", "")
		f.Basis = basis
		switch hit.Level {
		case security.Caution:
			f.Message = "a reviewer will ask about " + hit.Subject
		case security.Older:
			f.Message = "the catalog allows it, but Hermes 0.20.3 may refuse to install text that looks like " + hit.Subject
		case security.Refused:
			f.Message, f.Advice = hit.Subject, "the security scan refuses this; remove or reword it"
		case security.Unread:
			f.Message = "not scanned: " + hit.Subject
		}
		if hit.Level >= security.Refused {
			f.Severity, f.Effect = finding.Error, finding.Load
			refused = append(refused, *f)
		}
	}
	verdict := "safe"
	if len(hits) > 0 {
		verdict = "caution"
	}
	if v.faults = byMessage(refused); len(refused) > 0 {
		if verdict = "incomplete"; slices.ContainsFunc(hits, func(h security.Hit) bool { return h.Level == security.Refused }) {
			verdict = "dangerous"
		}
		v.faults[0] = fmt.Sprintf("%s, by %s: %s", verdict, basis, v.faults[0])
	}
	if goplugin.Is(v.plugin.Dir) {
		basis += "; Go source is not scanned"
	}
	v.conclude("security scan", verdict+", by "+basis)
	return nil
}

func hasScanner(c *checkout.Checkout) bool {
	core := checkout.Core(c.Dir)
	return core != "" && disk.IsFile(filepath.Dir(core), "tools", "plugin_guard.py")
}

// missed returns the hits of ours that a checkout's scanner must not hide: a file that cannot be read, which it
// passes in silence, and, if it is older than the catalog's, the lines that only the catalog refuses.
func missed(ours, theirs []security.Hit, isOld bool) []security.Hit {
	refused := map[place]bool{}
	for _, h := range theirs {
		if h.Level == security.Refused {
			refused[place{file: h.File, line: h.Line}] = true
		}
	}
	return slices.DeleteFunc(ours, func(h security.Hit) bool {
		return h.Level != security.Unread && (!isOld || h.Level != security.Refused || refused[place{file: h.File, line: h.Line}])
	})
}

// byMessage words each message of the findings once, with its places.
func byMessage(findings []finding.Finding) (lines []string) {
	for _, group := range finding.GroupBy(findings, func(f finding.Finding) string { return f.Message }) {
		lines = append(lines, fmt.Sprintf("%s (%s)", group[0].Message, finding.Places(group)))
	}
	return lines
}

// scanWithCheckout runs Hermes's scanner in the trial of an empty plugin, where the plugin's own code cannot sway it.
func (v *validation) scanWithCheckout(ctx context.Context) (hits []security.Hit, err error) {
	scratch, err := os.MkdirTemp("", "hermes-scan-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if err := os.WriteFile(filepath.Join(scratch, "__init__.py"), []byte("def register(ctx): pass\n"), 0o600); err != nil {
		return nil, err
	}
	var result struct {
		Verdict  string
		Findings []struct {
			File, Severity, Description string
			Line                        int
		}
	}
	empty := &discover.Plugin{Manifest: discover.Manifest{Name: "scan"}, Key: "scan", Source: discover.User, Dir: scratch}
	opts := host.Options{Home: home.Home{Dir: scratch, Root: scratch}, Config: &home.Config{LoadTimeout: probeTimeout}, Launch: v.Launch}
	scan := func(p *host.Plugin) {
		err = p.CallRunner(ctx, scanTimeout, "catalog.scan", map[string]any{"folder": v.plugin.Dir}, &result)
	}
	if f := host.TrialWith(ctx, opts, empty, nil, scan).Failure; f != nil {
		return nil, errors.New(f.Message)
	}
	// The verdict is what counts; the findings say why.
	levels := map[string]map[string]security.Level{
		"safe":      {},
		"caution":   {"critical": security.Caution, "high": security.Caution},
		"dangerous": {"critical": security.Refused, "high": security.Caution},
	}[result.Verdict]
	for _, f := range result.Findings {
		if level, ok := levels[f.Severity]; ok {
			hits = append(hits, security.Hit{File: filepath.ToSlash(f.File), Line: f.Line, Level: level, Subject: "'" + f.Description + "'"})
		}
	}
	refused := slices.ContainsFunc(hits, func(h security.Hit) bool { return h.Level == security.Refused })
	switch {
	case err == nil && levels == nil:
		err = fmt.Errorf("its verdict %q is unknown", result.Verdict)
	case result.Verdict == "dangerous" && !refused:
		hits = append(hits, security.Hit{File: v.layout.file, Level: security.Refused, Subject: "the plugin as a whole"})
	}
	return hits, err
}
