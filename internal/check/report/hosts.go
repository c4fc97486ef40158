package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/check/finding"
)

// Verdict is how the code fares on one of several hosts.
type Verdict struct {
	Host
	// OK says that Errors is 0. Upcoming counts what works on this host and breaks on its upgrade.
	OK       bool `json:"ok"`
	Errors   int  `json:"errors"`
	Upcoming int  `json:"upcoming"`
	// Refuses says that the host has the old paths still, and will not load code that uses them.
	Refuses bool `json:"-"`

	setAside int
}

// Versions names the hosts that a finding holds for, and those on which it only breaks on upgrade.
type Versions struct {
	Now      []string `json:"hosts"`
	Upcoming []string `json:"upcoming_hosts"`
}

func (v *Versions) String() string {
	var now, later string
	if len(v.Now) > 0 {
		now = "on " + strings.Join(v.Now, ", ")
	}
	if len(v.Upcoming) > 0 {
		later = "still works on " + strings.Join(v.Upcoming, ", ")
	}
	return finding.Join(now, later)
}

// HostReport is the outcome for one of several hosts.
type HostReport struct {
	Verdict
	*Report
}

// Combine gives r the findings of several hosts, each once, and a verdict for each host, worst first.
// An error that only breaks on upgrade, on every host that it holds for, becomes a warning.
func (r *Report) Combine(each []HostReport) {
	for i := range each {
		h := &each[i]
		for _, f := range h.Findings {
			if f.Severity == finding.Error && f.Upcoming {
				h.Upcoming++
			} else if f.Severity == finding.Error {
				h.Errors++
			}
		}
		h.OK, h.setAside = h.Errors == 0, h.Ignored+h.Baselined
		r.Ignored, r.Baselined = max(r.Ignored, h.Ignored), max(r.Baselined, h.Baselined)
	}
	slices.SortStableFunc(each, func(a, b HostReport) int {
		return cmp.Or(cmp.Compare(b.Errors, a.Errors), cmp.Compare(b.Upcoming, a.Upcoming))
	})

	// Two hosts may word the same finding differently. nth tells apart those that one host has at one place.
	type key struct {
		file, from, to    string
		line, column, nth int
		rule              finding.Rule
		severity          finding.Severity
	}
	var versions []*Versions
	index := map[key]int{}
	r.Findings, r.Host, r.Hosts, r.Rewrites = nil, nil, nil, nil
	for _, h := range each {
		r.Hosts = append(r.Hosts, h.Verdict)
		seen := map[key]int{}
		for _, f := range h.Findings {
			k := key{f.File, f.Old, f.New, f.Line, f.Column, 0, f.Rule, f.Severity}
			seen[k]++
			k.nth = seen[k]
			if _, known := index[k]; !known {
				index[k] = len(r.Findings)
				r.Findings, versions = append(r.Findings, f), append(versions, &Versions{[]string{}, []string{}})
			}
			i := index[k]
			if f.Upcoming {
				versions[i].Upcoming = append(versions[i].Upcoming, h.Name)
			} else if versions[i].Now = append(versions[i].Now, h.Name); r.Findings[i].Upcoming {
				r.Findings[i] = f
			}
		}
	}
	r.versions = make(map[finding.Finding]*Versions, len(versions))
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.Upcoming && f.Severity == finding.Error {
			f.Severity = finding.Warning
		}
		r.versions[*f] = versions[i]
	}
	finding.Sort(r.Findings)
}

// VersionsOf returns the hosts that one of the findings holds for, or nil unless there are several.
func (r *Report) VersionsOf(f *finding.Finding) *Versions { return r.versions[*f] }

// tag returns what follows a finding's text where there are several hosts.
func (r *Report) tag(f *finding.Finding) string {
	if r == nil || r.VersionsOf(f) == nil {
		return ""
	}
	return " [" + r.VersionsOf(f).String() + "]"
}

func verdictSentences(r *Report) (sentences []string) {
	for _, v := range r.Hosts {
		text := "works as far as checked"
		switch {
		case v.Refuses:
			text = "fails with " + Count(v.Errors, "error") + "; it refuses a plugin that uses an old path"
		case !v.OK:
			text = "fails with " + Count(v.Errors, "error")
		case v.setAside > 0:
			text = "no errors but for " + Count(v.setAside, "finding") + " set aside"
		}
		if v.Upcoming > 0 {
			text += fmt.Sprintf("; %s will break on upgrade", Count(v.Upcoming, "use"))
		}
		sentences = append(sentences, v.Name+": "+text+".")
	}
	return sentences
}
