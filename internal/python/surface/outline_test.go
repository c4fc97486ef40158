package surface

import (
	"reflect"
	"testing"
)

func TestAStatementDeclaresWhatTheWholeFileDoes(t *testing.T) {
	const text = `import dataclasses as dc
from typing import TYPE_CHECKING
class TimeoutError: pass
class Late(TimeoutError, KeyError): pass
@dc.dataclass
class Row:
    a: int
class Filled: pass
def fill():
    global made, rebound
    setattr(Filled, "x", 1)
    made = rebound = Row()
rebound = Late(); beside = Row()
if TYPE_CHECKING:
    from other import Typed
def twice(a): pass
def twice(a, b): pass
def deleted(): pass
del deleted, dc
annotated: Row
local = {type: 1 for type in "ab"}
class Meta(type): pass
class Caught: pass
try: pass
except Exception as Caught: pass
class Walrus: pass
def default(x=(Walrus := dict)): pass
`
	tree := treeOf(t, map[string]string{
		"plain": text, "marked": "\ufeff" + text, "broken": text + "def (\n",
		"coded": "# coding: latin-1\n" + text + "def greet(word='\xe9'): pass\n",
	})
	for module, count := range map[string]int{"plain": 19, "marked": 19, "coded": 20, "broken": 0} {
		m := tree.Module(module)
		whole := tree.declaredIn(part{m, wholeFile}).names
		if len(whole) != count {
			t.Errorf("%s declares %d names, want %d", module, len(whole), count)
		}
		for name := range tree.Module("coded").outline {
			if got := tree.declarations(m, name).names[name]; !reflect.DeepEqual(got, whole[name]) {
				t.Errorf("%s.%s: got %+v, want %+v", module, name, got, whole[name])
			}
		}
	}
	if meta := tree.declarations(tree.Module("plain"), "Meta").names["Meta"]; meta.class.bases[0].Module != "builtins" {
		t.Error("the variable of a comprehension hides a builtin")
	}
	if row := tree.declarations(tree.Module("plain"), "Row").names["Row"]; !row.class.dataclass {
		t.Error("Row is not known as a dataclass")
	}
}
