package surface

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hermes-compat/hermes-compat/internal/base/dotted"
	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/internal/check/resolve"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// maxSteps bounds a chain of imports, aliases or bases, which may be a cycle.
const maxSteps = 24

// A memo computes each value once, on first use.
type memo[K comparable, V any] struct{ values sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	get, ok := m.values.Load(key)
	if !ok {
		get, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return get.(func() V)()
}

// api holds what has been read to answer as a [resolve.API].
type api struct {
	declared memo[part, declarations]
	classes  memo[*class, *Class]
	heirs    memo[baseName, map[*class][]*Class]
	mentions memo[string, *mentions]
	calls    memo[callsKey, map[string][]site]
	spoken   memo[manifest.Symbol, bool]
	headed   memo[manifest.Symbol, []*signature.Signature]
}

// Origin follows imports and aliases to where a name is declared. Outside the tree the Declaration is nil.
func (t *Python) Origin(sym manifest.Symbol) (manifest.Symbol, *Declaration) {
	sym = manifest.Symbol{Module: strings.Clone(sym.Module), Name: strings.Clone(sym.Name)}
	for range maxSteps {
		m := t.Module(sym.Module)
		if m == nil || sym.Name == "" {
			break
		}
		name := dotted.Root(sym.Name)
		rest, d := sym.Name[len(name):], t.declarations(m, name).names[name]
		next := m.Names[name].From
		switch {
		case d != nil && d.is.IsZero() && rest == "":
			return manifest.Symbol{Module: m.Path, Name: name}, d
		case d != nil && d.is.IsZero():
			return manifest.Symbol{}, nil
		case d != nil && d.is != (reference{Module: m.Path, Name: name}):
			next = d.is
		case t.Module(m.Path+"."+name) != nil:
			next = reference{Module: m.Path + "." + name}
		case next.IsZero():
			next = t.starred(m, name)
		}
		sym = manifest.Symbol{Module: next.Module, Name: strings.TrimPrefix(next.Name+rest, ".")}
	}
	return sym, nil
}

// starred returns where a module gets a name that it does not spell out.
func (t *Python) starred(m *Module, name string) reference {
	if from := t.Lookup(manifest.Symbol{Module: m.Path, Name: name}).From; !from.IsZero() && t.Lookup(from).Presence > resolve.Unknown {
		return from
	}
	for _, star := range t.declarations(m, "*").stars {
		if source := t.Module(star); source != nil && source.Names[name].Presence == resolve.Present && (source.computedAll || source.all == nil || source.all[name]) {
			return reference{Module: star, Name: name}
		}
	}
	return reference{}
}

// A Class is a class with all that it inherits. It is read-only.
type Class struct {
	Name    manifest.Symbol
	Members map[string]*Declaration
	// Gaps names the ways in which it may get other members, such as a base that was not read.
	Gaps []string
	// Constructor is never nil.
	Constructor *Declaration

	order []*class
	// words are those of its name.
	words []string
	// builtin lists what it may inherit from Python's own classes.
	builtin []string
	// checked says that it cannot be made while it has abstract methods.
	checked bool
}

// Class returns the class that a symbol names, or nil.
func (t *Python) Class(sym manifest.Symbol) *Class {
	_, d := t.Origin(sym)
	if d == nil || d.class == nil {
		return nil
	}
	return t.classes.get(d.class, func() *Class { return t.flatten(d.class) })
}

// ancestry lists a class and its bases in the order in which Python searches them: a shared base comes after all its heirs.
// A base outside the tree is a class with only a name.
func (t *Python) ancestry(c *class, known map[*class][]*class) []*class {
	if order, ok := known[c]; ok {
		return order
	}
	known[c] = []*class{{}} // its own base: unread
	order := []*class{c}
	for _, base := range c.bases {
		name, d := t.Origin(base)
		above := []*class{{name: name}}
		if d != nil && d.class != nil {
			above = t.ancestry(d.class, known)
		}
		order = append(slices.DeleteFunc(order, func(b *class) bool { return slices.Contains(above, b) }), above...)
	}
	known[c] = order
	return order
}

var typingAliases = strings.NewReplacer("typing_extensions", "typing", "collections.abc", "typing")

// testCaseMembers lists what unittest's test cases have, in any version of Python.
const testCaseMembers = "_addDuration _addExpectedFailure _addSkip _addUnexpectedSuccess _asyncioRunner _asyncioTestContext _baseAssertEqual " +
	"_callAsync _callCleanup _callMaybeAsync _callSetUp _callTearDown _callTestMethod _classSetupFailed _class_cleanups _cleanups " +
	"_diffThreshold _feedErrorsToResult _formatMessage _getAssertEqualityFunc _outcome _setupAsyncioRunner _subtest " +
	"_tearDownAsyncioRunner _testMethodDoc _testMethodName _truncateMessage _type_equality_funcs addAsyncCleanup addClassCleanup " +
	"addCleanup addTypeEqualityFunc assertAlmostEqual assertAlmostEquals assertCountEqual assertDictContainsSubset assertDictEqual " +
	"assertEndsWith assertEqual assertEquals assertFalse assertGreater assertGreaterEqual assertHasAttr assertIn assertIs " +
	"assertIsInstance assertIsNone assertIsNot assertIsNotNone assertIsSubclass assertLess assertLessEqual assertListEqual " +
	"assertLogs assertMultiLineEqual assertNoLogs assertNotAlmostEqual assertNotAlmostEquals assertNotEndsWith assertNotEqual " +
	"assertNotEquals assertNotHasAttr assertNotIn assertNotIsInstance assertNotIsSubclass assertNotRegex assertNotRegexpMatches " +
	"assertNotStartsWith assertRaises assertRaisesRegex assertRaisesRegexp assertRegex assertRegexpMatches assertSequenceEqual " +
	"assertSetEqual assertStartsWith assertTrue assertTupleEqual assertWarns assertWarnsRegex assert_ asyncSetUp asyncTearDown " +
	"countTestCases debug defaultTestResult doClassCleanups doCleanups enterAsyncContext enterClassContext enterContext fail " +
	"failIf failIfAlmostEqual failIfEqual failUnless failUnlessAlmostEqual failUnlessEqual failUnlessRaises failureException id " +
	"longMessage loop_factory maxDiff run setUp setUpClass shortDescription skipTest subTest tearDown tearDownClass " +
	"tearDown_exceptions"

// standardMembers returns the members of those of Python's own classes whose members are known, dunders aside.
func standardMembers(name manifest.Symbol) (members string, known bool) {
	switch path := typingAliases.Replace(name.String()); path {
	case "builtins.object", "typing.Generic", "typing.Protocol":
		return "", true
	case "abc.ABC":
		return "register", true
	case "builtins.dict", "builtins.list", "builtins.set", "builtins.frozenset", "builtins.tuple", "collections.OrderedDict",
		"typing.Dict", "typing.List", "typing.Set", "typing.Mapping", "typing.MutableMapping", "typing.Sequence", "typing.Iterable", "typing.Iterator":
		return "add append clear copy count difference difference_update discard extend fromkeys get index insert intersection " +
			"intersection_update isdisjoint issubset issuperset items keys move_to_end pop popitem register remove reverse setdefault " +
			"sort symmetric_difference symmetric_difference_update union update values", true
	case "builtins.str", "builtins.int":
		return "capitalize casefold center count encode endswith expandtabs find format format_map index isalnum isalpha isascii " +
			"isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower lstrip maketrans " +
			"partition removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip " +
			"swapcase title translate upper zfill as_integer_ratio bit_count bit_length conjugate denominator from_bytes imag " +
			"is_integer numerator real to_bytes", true
	case "unittest.TestCase", "unittest.case.TestCase", "unittest.IsolatedAsyncioTestCase":
		return testCaseMembers, true
	case "json.JSONEncoder", "json.encoder.JSONEncoder":
		return "allow_nan check_circular default encode ensure_ascii indent item_separator iterencode key_separator skipkeys sort_keys", true
	case "typing.NamedTuple":
		return "count index _asdict _replace _make _fields _field_defaults", true
	case "enum.Enum", "enum.Flag":
		return "name value _name_ _value_ _missing_ _member_map_ _member_names_ _value2member_map_ _generate_next_value_", true
	}
	raised := strings.HasSuffix(name.Name, "Error") || strings.HasSuffix(name.Name, "Exception") || strings.HasSuffix(name.Name, "Warning")
	return "args with_traceback add_note errno strerror filename filename2 winerror characters_written name obj path msg " +
		"lineno offset text end_lineno end_offset encoding reason object start end", name.Module == "builtins" && raised
}

func (t *Python) flatten(own *class) *Class {
	c := &Class{Name: own.name, words: nameWords(own.name.Name), Members: map[string]*Declaration{}, order: t.ancestry(own, map[*class][]*class{})}
	hidden, intercepted := false, own.wrapped
	for _, b := range c.order {
		if members, known := standardMembers(b.name); b.members == nil && known {
			c.builtin, c.checked = append(c.builtin, strings.Fields(members)...), c.checked || b.name.Name == "ABC"
			intercepted = intercepted || b.name.Module == "enum"
		} else if b.members == nil {
			c.Gaps, hidden = append(c.Gaps, UnreadBase+b.name.String()), true
		}
		for name, d := range b.members {
			if hidden {
				d = &Declaration{Stored: d.Stored} // the unread base may have its own
			}
			if first := c.Members[name]; first == nil || first.Stored && !d.Stored && d.Written == nil {
				c.Members[name] = d
			}
		}
		c.Gaps = append(c.Gaps, b.gaps...)
		if !b.meta.IsZero() {
			intercepted = t.applyMetaclass(c, b.meta) || intercepted
		}
	}
	if c.Constructor = (&Declaration{}); !intercepted && c.Members["__new__"] == nil {
		c.Constructor = constructor(c.order)
	}
	return c
}

// applyMetaclass records what a metaclass may add, and reports whether it may change how the class is called.
func (t *Python) applyMetaclass(c *Class, meta reference) (intercepts bool) {
	name, d := t.Origin(meta)
	order := []*class{{name: name}}
	if d != nil && d.class != nil {
		order = t.ancestry(d.class, map[*class][]*class{})
	}
	for _, m := range order {
		switch path := m.name.String(); {
		case path == "abc.ABCMeta":
			c.checked, c.builtin = true, append(c.builtin, "register")
		case path == "builtins.type":
		case m.members == nil || m.fills || len(m.gaps) > 0:
			c.Gaps = append(append(c.Gaps, "metaclass "+m.name.Name), m.gaps...)
			intercepts = intercepts || m.members == nil
		}
		c.builtin = slices.AppendSeq(c.builtin, maps.Keys(m.members))
		intercepts = intercepts || m.members["__call__"] != nil
	}
	return intercepts
}

func constructor(order []*class) *Declaration {
	for i, c := range order {
		members, known := standardMembers(c.name)
		switch {
		case c.members["__init__"] != nil && !c.wrapped:
			return c.members["__init__"]
		case c.wrapped:
			return &Declaration{}
		case c.dataclass:
			return generated(order[i:])
		case c.name.Name == "NamedTuple" && known && i > 0:
			return generated([]*class{{dataclass: true, fields: order[i-1].fields}})
		case c.members == nil && (!known || members != "" && c.name.Name != "ABC"):
			return &Declaration{}
		}
	}
	return &Declaration{Written: &signature.Signature{}}
}

// generated returns the constructor that Python makes from the fields of a dataclass and its bases.
func generated(order []*class) *Declaration {
	var fields []field
	for _, c := range slices.Backward(order) {
		if _, known := standardMembers(c.name); c.wrapped || !c.dataclass && (c.members == nil && !known || len(c.fields) > 0) {
			return &Declaration{}
		}
		for _, f := range c.fields {
			if i := slices.IndexFunc(fields, func(g field) bool { return g.Name == f.Name }); i < 0 {
				fields = append(fields, f)
			} else if inherited := fields[i].Default; f.Default == "" {
				fields[i], fields[i].Default = f, inherited
			} else {
				fields[i] = f
			}
		}
	}
	s := &signature.Signature{}
	for _, byPosition := range []bool{true, false} {
		for _, f := range fields {
			if !f.skipped && f.ByPosition == byPosition {
				s.Params = append(s.Params, f.Param)
			}
		}
	}
	return &Declaration{Written: s}
}

// Inherits reports whether Python's own classes, or a metaclass, may give the class a member.
func (c *Class) Inherits(name string) bool {
	return strings.Contains(name, "__") && name[0] == '_' || name == "mro" || slices.Contains(c.builtin, name)
}

// Describe implements [resolve.API].
func (t *Python) Describe(sym manifest.Symbol) resolve.Member {
	top, name, isMember := strings.Cut(sym.Name, ".")
	owner := manifest.Symbol{Module: sym.Module, Name: top}
	c := t.Class(owner)
	switch {
	case !isMember && c != nil:
		return resolve.Member{Presence: t.Lookup(sym).Presence, IsClass: true, Signature: c.Constructor.signature()}
	case !isMember:
		at, d := t.Origin(sym)
		member := t.member(t.Lookup(sym).Presence, d)
		if !member.Returns.IsZero() && d.Written == nil && t.SetElsewhere(at) {
			member.Returns = manifest.Symbol{} // it may be of another class then
		}
		return member
	case c == nil || strings.Contains(name, "."):
		return resolve.Member{Presence: resolve.Unknown}
	case c.Members[name] != nil:
		return t.member(resolve.Present, c.Members[name])
	case len(c.Gaps) > 0 || c.Inherits(name):
		return resolve.Member{Presence: resolve.Unknown}
	}
	proxied := slices.ContainsFunc(t.mentionsNear(c).proxies[c.Name.Name], func(maker manifest.Symbol) bool {
		proxy := t.Class(maker)
		return proxy != nil && proxy.Members[name] != nil
	})
	if set, _ := t.SetFromOutside(c, name); set || proxied {
		return resolve.Member{Presence: resolve.Unknown}
	}
	return resolve.Member{InSubclass: sync.OnceValue(func() bool {
		return slices.ContainsFunc(t.Subclasses(c), func(heir *Class) bool { return heir.Members[name] != nil })
	})}
}

// Declared implements [resolve.API].
func (t *Python) Declared(sym manifest.Symbol) *signature.Signature {
	top, name, isMember := strings.Cut(sym.Name, ".")
	if _, d := t.Origin(sym); !isMember && d != nil {
		return d.Written
	}
	return t.Class(manifest.Symbol{Module: sym.Module, Name: top}).written(name)
}

// written returns the signature of a method, or nil.
func (c *Class) written(method string) *signature.Signature {
	if d := c.member(method); d != nil {
		return d.Written
	}
	return nil
}

func (d *Declaration) signature() *signature.Signature {
	if d.Wrappers != "" {
		return nil
	}
	return d.Written
}

func (t *Python) member(presence resolve.Presence, d *Declaration) resolve.Member {
	if d == nil {
		return resolve.Member{Presence: presence}
	}
	return resolve.Member{Presence: presence, IsFunction: d.Written != nil, Signature: d.signature(), Static: d.static, Returns: t.Gives(d)}
}

// Gives returns the class of what a function returns or a variable holds, or zero.
func (t *Python) Gives(d *Declaration) manifest.Symbol {
	// An object with a __get__ stands for another.
	if c := t.Class(d.gives); c != nil && c.Members["__get__"] == nil && c.Members["__new__"] == nil {
		return c.Name
	}
	return manifest.Symbol{}
}

// Abstracts implements [resolve.API].
func (t *Python) Abstracts(class manifest.Symbol) (names []string) {
	if c := t.Class(class); c != nil && c.checked {
		for name, d := range c.Members {
			if d.abstract {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}
