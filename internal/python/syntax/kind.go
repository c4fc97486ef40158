package syntax

// Kind says what a node is. The comment on each kind lists the node's children
// in order, which is also their order in the source. A child in brackets is
// optional: when it is absent an Empty node holds its place, so positions are fixed.
// "Name:" tells what Node.Name returns.
type Kind uint8

// The node kinds.
const (
	Invalid Kind = iota // the kind of the nil Node
	Empty               // an absent optional child
	Module              // statements...
	Block               // statements...; FlagInline when it shares its header's line

	Bad         // none; the text skipped after a syntax error
	ExprStmt    // value
	Assign      // targets..., value
	AugAssign   // target, value
	AnnAssign   // target, annotation, [value]
	TypeAlias   // Name, TypeParams, value
	Return      // [value]
	Raise       // [exception], [cause]
	Delete      // targets...
	Assert      // test, [message]
	Pass        // none
	Break       // none
	Continue    // none
	Global      // Ident...
	Nonlocal    // Ident...
	Import      // Alias...; FlagLazy after "lazy", which is part of the span
	ImportFrom  // Dotted, Alias...; FlagParens when the names are bracketed; FlagLazy
	If          // test, Block, [Block or, for elif, If with FlagElif]
	While       // test, Block, [Block]
	For         // target, iterable, Block, [Block]; FlagAsync
	With        // WithItem..., Block; FlagAsync
	Try         // Block, Handler..., [else Block], [finally Block]; FlagStar for except*
	Match       // subject, Case...
	FunctionDef // Decorators, Ident, TypeParams, Params, [returns], Block; FlagAsync; Name: the function's
	ClassDef    // Decorators, Ident, TypeParams, Bases, Block; Name: the class's

	Alias      // Dotted, [Ident after "as"]; Name: the name it binds ("a" for "import a.b", "*" for a star)
	Dotted     // Ident...; its span includes a relative import's dots; no children for "." or "*"
	Ident      // none; an identifier that is not an expression; Name: itself
	Handler    // [type], [Ident], Block
	WithItem   // context, [target]
	Case       // pattern, [guard], Block
	Decorators // expressions...
	Bases      // arguments, as those of Call
	Params     // Param...
	Param      // [annotation], [default]; FlagStar, FlagDoubleStar, FlagKeywordOnly, FlagPositionalOnly; Name: the parameter's
	TypeParams // TypeParam...
	TypeParam  // [bound], [default]; Name: the parameter's
	Keyword    // value; Name: the keyword
	CompFor    // target, iterable, conditions...; FlagAsync
	KeyValue   // key, value

	Name          // none; FlagStore or FlagDelete when it is a target; Name: itself
	Attribute     // value; FlagStore, FlagDelete; Name: the attribute, the last bytes of the span
	Subscript     // value, index; FlagStore, FlagDelete
	Call          // function, arguments... (expression, Starred, DoubleStarred or Keyword)
	String        // for f- and t-strings each embedded expression, nested ones too; covers adjacent literals; FlagBytes, FlagFormat, FlagWord
	Number        // none
	Constant      // none; None, True, False or "..."
	Paren         // value; brackets that only group
	Tuple         // elements...; FlagParens; FlagStore, FlagDelete
	List          // elements...; FlagStore, FlagDelete
	Set           // elements...
	Dict          // (KeyValue or DoubleStarred)...
	ListComp      // element, CompFor...
	SetComp       // element, CompFor...
	DictComp      // KeyValue, CompFor...
	GeneratorExp  // element, CompFor...
	Starred       // value
	DoubleStarred // value
	Lambda        // Params, body
	IfExp         // body, test, alternative
	NamedExpr     // Name, value
	And           // operands...
	Or            // operands...
	Not           // operand
	Unary         // operand
	Binary        // left, right
	Compare       // operands...
	Await         // value
	Yield         // [value]; FlagStar for "yield from"
	Slice         // [lower], [upper], [step]
	Pattern       // sub-patterns and value expressions; a capture is a Name with FlagStore
)

// Flag marks a variant of a node; Kind says which flags each kind can carry.
type Flag uint16

// The node flags.
const (
	FlagStore Flag = 1 << iota
	FlagDelete
	FlagParens
	FlagInline
	FlagElif
	FlagAsync
	FlagStar
	FlagDoubleStar
	FlagKeywordOnly
	FlagPositionalOnly
	FlagBytes
	FlagFormat
	FlagLazy
	FlagWord // a single literal without a prefix that holds only ASCII letters, digits and underscores
)
