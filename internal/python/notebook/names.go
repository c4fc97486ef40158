package notebook

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/python/syntax"
)

// The text has one set of globals and no hidden code. This file holds a rewrite to what the notebook really has.

// A need is a global that a cell reads.
type need struct {
	name string
	cell int
}

// What hidden text may read: any name in broken code, and what a magic expands.
var (
	anyName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\pL_][\pL\pN_]*)`) })
	expanded = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[{$]\s*([\pL_][\pL\pN_]*)`) })
)

// keepsNames fails if a cell of the rewritten notebook would lack a global that it did not lack before.
func (n *Notebook) keepsNames(next *Notebook) error {
	before := map[need]bool{}
	for _, lack := range n.lacks() {
		before[lack] = true
	}
	for _, lack := range next.lacks() {
		if !before[lack] {
			return fmt.Errorf("cell %d would use the name %s, which would not be defined there", lack.cell, lack.name)
		}
	}
	return nil
}

// lacks returns the globals that a cell reads and cannot see, where the text does not show that.
func (n *Notebook) lacks() (lacks []need) {
	file := syntax.Parse(n.text)
	boundIn, everywhere := map[need]bool{}, map[string]bool{}
	globals := map[string]*syntax.Symbol{}
	// A rewrite adds nothing but imports and functions, and the assignments in a fallback.
	for _, kind := range []syntax.Kind{syntax.Alias, syntax.FunctionDef, syntax.Name} {
		for node := range file.Nodes(kind) {
			if sym := node.Symbol(); sym != nil && sym.Scope() == file.Module() && len(sym.Bindings()) > 0 {
				globals[sym.Name()] = sym
			}
		}
	}
	for name, sym := range globals {
		for _, binding := range sym.Bindings() {
			if c, _ := n.cellAt(binding.Start()); c != nil {
				boundIn[need{name, c.number}], everywhere[name] = true, everywhere[name] || c.reach == shared
			}
		}
	}
	reads := func(c *cell, name string) {
		if !boundIn[need{name, c.number}] && (!everywhere[name] || c.reach == separate) {
			lacks = append(lacks, need{name, c.number})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(globals)) {
		for use := range globals[name].Uses() {
			if c, _ := n.cellAt(use.Start()); c != nil {
				reads(c, name)
			}
		}
	}
	for _, c := range n.cells {
		for _, m := range c.masks {
			names := expanded
			if m.form == broken {
				names = anyName
			}
			for _, found := range names().FindAllStringSubmatch(c.source[m.Start:m.End], -1) {
				reads(c, found[1])
			}
		}
	}
	return lacks
}
