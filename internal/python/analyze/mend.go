package analyze

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/template"
	"github.com/hermes-compat/hermes-compat/internal/check/engine"
	"github.com/hermes-compat/hermes-compat/internal/check/finding"
	"github.com/hermes-compat/hermes-compat/internal/python/surface"
	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
	"github.com/hermes-compat/hermes-compat/manifest"
	"github.com/hermes-compat/hermes-compat/rewrite"
)

// This file mends a member or a call, where a row says for certain how.

// mendMember renames a member, if the row is certain and the node reads nothing else.
func (r *round) mendMember(c *item) {
	row, _ := r.change(c.Symbol)
	if row.To == "" {
		c.refuse(finding.NoTarget.Because("nothing shows what took its place"), "")
		return
	}
	to := manifest.Symbol{Module: c.Symbol.Module, Name: dotted.Root(c.Symbol.Name) + "." + row.To}
	c.To, c.edits = to, []rewrite.Edit{{Start: c.Start, End: c.End, Text: row.To}}
	byHand := "by hand: write " + row.To
	switch written := string(c.Node.File().Src[c.Start:c.End]); {
	case row.Manual:
		c.refuse(finding.Manual.Because("the change needs a person's judgement"), byHand)
	case r.describeNew(to).Gone:
		c.refuse(finding.NeedsVersion.Because("%s has no %s either", r.resolver.Host().Name, row.To), "")
	case written != dotted.Last(c.Symbol.Name) || !r.moves.Bad.Certain(c.Node) || readsParameter(c.Node):
		c.refuse(finding.Ambiguous.Because("this line may get other objects too"), byHand)
	case r.defines(row.To) || r.defines(written):
		c.refuse(finding.Ambiguous.Because("one of the project's classes has its own %s or %s", written, row.To), byHand)
	case r.mockedIn(written) != "":
		c.refuse(finding.Patched.Because("%s has mocks and spells %s", r.mockedIn(written), written), "change them together")
	case c.Node.Parent().Kind() == syntax.String && strings.HasPrefix(strings.TrimSpace(string(c.Node.File().Src[c.End:min(c.End+2, c.Node.Parent().End())])), "="):
		c.refuse(finding.Spelling.Because("the f-string prints the name too"), byHand)
	case r.mode == engine.KeepOld:
		c.refuse(finding.Spelling.Because("no one name works on both versions"), fmt.Sprintf("use %s where hasattr finds it, and else the old name", row.To))
	}
}

// defines reports whether a class of the followed files has a member of that name.
func (r *round) defines(name string) bool {
	for _, source := range r.sources {
		if source == nil {
			continue
		}
		for n := range source.File.Named(name) {
			inClass := n.Statement().Parent().Parent().Kind() == syntax.ClassDef
			if inClass && (n.Kind() == syntax.Ident || n.Has(syntax.FlagStore)) || n.Has(syntax.FlagStore) && n.Object().Name() == "self" {
				return true
			}
		}
	}
	return false
}

// mockedIn returns the name of a checked file that uses mocks and spells a name, or "".
// A mock takes any name and any arguments, so a rewrite would pass it by without a sign.
func (j *job) mockedIn(name string) string {
	word := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`)
	for _, f := range j.withMocks() {
		if word.Match(f.text) {
			return f.name
		}
	}
	return ""
}

type mockingFile struct {
	name string
	text []byte
}

func (j *job) readWithMocks() (files []mockingFile) {
	for _, path := range slices.Sorted(maps.Keys(j.files)) {
		text, _ := j.files[path].Read(nil) // the check reports a failure
		if bytes.Contains(text, []byte("mock")) || bytes.Contains(text, []byte("Mock")) || bytes.Contains(text, []byte("monkeypatch")) {
			files = append(files, mockingFile{j.files[path].Name, text})
		}
	}
	return files
}

// readsParameter reports whether a member or call is on a parameter with no type, for which other code may pass anything.
func readsParameter(n syntax.Node) bool {
	if name := n.Callee().Name(); name == "hasattr" || name == "getattr" {
		n = n.Child(1)
	}
	for n.Kind() == syntax.Call || n.Kind() == syntax.Attribute {
		n = n.First()
	}
	return n.Name() != "self" && n.Name() != "cls" && slices.ContainsFunc(n.Symbol().Bindings(), func(b syntax.Node) bool {
		return b.Kind() == syntax.Param && !b.AsParam().Annotation.Exists()
	})
}

// mendCall renames the keywords of a call, or applies the row's template, if the result fits.
func (r *round) mendCall(c *item) {
	row, _ := r.change(c.Symbol)
	direct := c.Node.Callee().Name() == dotted.Last(c.Symbol.Name) || c.Node.Callee().Kind() == syntax.Name
	if row.Call != "" {
		c.edits = expandCall(c.Node, row.Call)
	}
	for arg := range c.Node.Arguments() {
		if to := row.Keywords[arg.Name()]; arg.Kind() == syntax.Keyword && to != "" && row.Call == "" {
			c.edits = append(c.edits, rewrite.Edit{Start: arg.Start(), End: arg.Start() + len(arg.Name()), Text: to})
		}
	}
	mocked := ""
	if len(c.edits) > 0 {
		mocked = r.mockedIn(dotted.Last(strings.TrimSuffix(c.Symbol.Name, ".__init__")))
	}
	switch {
	case len(c.edits) == 0 || !direct || !r.fitsAfter(c):
		r.declineCall(c)
	case row.Manual:
		c.refuse(finding.Manual.Because("the change needs a person's judgement"), r.parameters(c.Symbol))
	case readsParameter(c.Node):
		c.refuse(finding.Ambiguous.Because("this line may get other objects too"), r.parameters(c.Symbol))
	case mocked != "":
		c.refuse(finding.Patched.Because("%s has mocks, which may expect the old arguments", mocked), "change them together")
	case r.mode == engine.KeepOld:
		c.refuse(finding.Spelling.Because("no one call works on both versions"), "try the new call, and make the old one under except TypeError")
	}
}

// expandCall returns the edit that writes a call by a template, if that evaluates the same things in the same order and loses no comment.
func expandCall(call syntax.Node, text string) []rewrite.Edit {
	t, err := template.Parse(string(manifest.Python), text)
	if err != nil || len(call.File().Comments(call.Start(), call.End())) > 0 {
		return nil
	}
	old, plain := template.Call{Callee: call.Callee().Text(), Receiver: call.Callee().Object().Text()}, true
	for arg := range call.Arguments() {
		one := template.Arg{Text: arg.Text(), Spread: arg.Kind() == syntax.Starred || arg.Kind() == syntax.DoubleStarred}
		if arg.Kind() == syntax.Keyword {
			one.Keyword = arg.Name()
		}
		old.Args = append(old.Args, one)
		plain = plain && slices.Contains([]syntax.Kind{syntax.Name, syntax.Number, syntax.Constant}, arg.Kind())
	}
	result, err := t.Expand(old)
	if err != nil || !result.InOrder && !plain {
		return nil
	}
	return []rewrite.Edit{{Start: call.Start(), End: call.End(), Text: result.Text}}
}

// fitsAfter reports whether a call binds on the new version once it is edited.
func (r *round) fitsAfter(c *item) bool {
	edits := slices.Clone(c.edits)
	for i := range edits {
		edits[i].Start, edits[i].End = edits[i].Start-c.Node.Start(), edits[i].End-c.Node.Start()
	}
	text, err := rewrite.Apply([]byte(c.Node.Text()), edits)
	file := syntax.Parse(slices.Concat([]byte("("), text, []byte(")")))
	for call := range file.Nodes(syntax.Call) {
		if call.Callee().Text() == c.Node.Callee().Text() {
			return err == nil && len(file.Errors) == 0 && r.describeNew(c.Symbol).Now.Refuses(surface.CallOf(call)) == ""
		}
	}
	return false
}

func (r *round) declineCall(c *item) {
	c.refuse(finding.NoTarget.Because("nothing shows for certain what the new call should be"), r.parameters(c.Symbol))
}

func (r *round) parameters(sym manifest.Symbol) string {
	return fmt.Sprintf("its parameters are now %s", r.describeNew(sym).Now)
}
