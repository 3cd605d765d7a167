package syntax

import "example.com/tablefs/format/types"

// Node is a parsed expression.
type Node interface{ Where() Span }

// Span is a range of bytes in the parsed text.
type Span struct{ Start, End int }

// Where locates a node.
func (s Span) Where() Span { return s }

// Op is an operator, spelled as in SQL.
type Op string

// The operators.
const (
	Or  Op = "OR"
	And Op = "AND"

	Equal          Op = "="
	NotEqual       Op = "<>"
	Less           Op = "<"
	LessOrEqual    Op = "<="
	Greater        Op = ">"
	GreaterOrEqual Op = ">="

	Concat    Op = "||"
	Add       Op = "+"
	Subtract  Op = "-"
	Multiply  Op = "*"
	Divide    Op = "/"
	Remainder Op = "%"
)

// Name refers to a column. Unquoted, it may hold dots, as in Sepal.Length.
type Name struct {
	Span
	Text   string
	Quoted bool
}

// Number is a numeric literal, with its sign.
type Number struct {
	Span
	Text string
}

// String is a literal in single quotes.
type String struct {
	Span
	Text string
}

// Bool is TRUE or FALSE.
type Bool struct {
	Span
	Value bool
}

// Null is NULL.
type Null struct{ Span }

// Bare is an unquoted run to the right of a comparison in a path step. It is a
// value of the other side's type, or else Expr.
type Bare struct {
	Span
	Text string
	Expr Node // nil unless the run is also an expression
}

// Group is an expression in parentheses.
type Group struct {
	Span
	Inner Node
}

// Not is NOT Operand. It also wraps NOT IN, NOT LIKE, NOT BETWEEN and IS NOT.
type Not struct {
	Span
	Operand Node
}

// Logical is two or more terms joined by And, or by Or.
type Logical struct {
	Span
	Op    Op
	Terms []Node
}

// Comparison is one of the operators from Equal to GreaterOrEqual.
type Comparison struct {
	Span
	Op          Op
	Left, Right Node
}

// Binary is one of the operators from Concat to Remainder.
type Binary struct {
	Span
	Op          Op
	Left, Right Node
}

// Signed is +Operand or -Operand.
type Signed struct {
	Span
	Negative bool
	Operand  Node
}

// Is is Operand IS NULL, IS TRUE or IS FALSE.
type Is struct {
	Span
	Operand Node
	Value   types.Value // null or a BOOLEAN
}

// In is Operand IN (Items).
type In struct {
	Span
	Operand Node
	Items   []Node
}

// Between is Operand BETWEEN Low AND High.
type Between struct {
	Span
	Operand, Low, High Node
}

// Like is Operand LIKE Pattern, or ILIKE.
type Like struct {
	Span
	Operand, Pattern Node
	Escape           string
	IgnoreCase       bool
}

// Cast is CAST, TRY_CAST, the :: operator, or a typed literal such as DATE '2024-01-15'.
type Cast struct {
	Span
	Operand Node
	To      types.Type
	Try     bool
	InUTC   bool // stands for an Argument with InUTC
}

// Subscript is Operand[Index].
type Subscript struct {
	Span
	Operand, Index Node
}

// Field is Operand.Name, unless the two run together as one Name.
type Field struct {
	Span
	Operand Node
	Name    *Name
}

// Call applies a function, whose Name is in lower case.
type Call struct {
	Span
	Name     string
	Args     []Node
	Star     bool // count(*)
	Distinct bool // count(distinct a)
	Filter   Node // FILTER (WHERE ...), or nil
	// BeforeSign is the DISTINCT or ALL of sum(all -a), which could also be a column that a is taken from.
	BeforeSign *Name
}
