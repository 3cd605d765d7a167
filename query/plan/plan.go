package plan

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter"
)

// Column is a slot with its name and type.
type Column = *sqlfilter.ColumnRef

// Query is a tree of nodes and the columns of its result, in order. Nodes are immutable once shared.
type Query struct {
	Root    Node
	Outputs []Assignment
	Slots   Slots
	// Volatile is set if the plan holds the time at which it was made, so its result must not be reused.
	Volatile bool
}

// Slots hands out the slots of one query. Its value is how many there are.
type Slots int

// New returns a column in an unused slot.
func (s *Slots) New(column types.Column) Column {
	*s++
	return &sqlfilter.ColumnRef{Index: int(*s) - 1, Column: column}
}

// Assignment gives a column the value of an expression.
type Assignment struct {
	Column Column
	Expr   sqlfilter.Expr
}

// AssignedExprs returns the expression of each assignment.
func AssignedExprs(assignments []Assignment) []sqlfilter.Expr {
	exprs := make([]sqlfilter.Expr, len(assignments))
	for i, a := range assignments {
		exprs[i] = a.Expr
	}
	return exprs
}

// Node is one operator. Filter, Project and Limit keep the order of their input.
type Node interface {
	// Columns are those that the node gives to the one above.
	Columns() []Column
	Inputs() []Node
}

// Scan reads one snapshot of a table, in load order.
type Scan struct {
	Table    string
	Snapshot *segment.Snapshot
	Read     []Column         // each holds the table's column, or a hidden one, by id
	Filters  []sqlfilter.Expr // may also use columns of the table that are not in Read
	Origins  []*Scan          // if it reads a materialized view by name, the scans of the view's query
}

// Values is constant rows. SELECT without FROM has one row of no columns.
type Values struct {
	Out  []Column
	Rows [][]sqlfilter.Expr
}

// Filter keeps the rows for which every condition is true.
type Filter struct {
	Input      Node
	Conditions []sqlfilter.Expr
}

// Project passes on some of its input's columns and computes others.
type Project struct {
	Input   Node
	Keep    []Column
	Compute []Assignment
}

// Aggregate gives a row for each group, or exactly one if there are no keys. With no calls it is DISTINCT.
type Aggregate struct {
	Input Node
	Keys  []Assignment
	Calls []Call
}

// Call is an aggregate function, by its name in lower case.
type Call struct {
	Column   Column
	Function string
	Argument sqlfilter.Expr // nil for count(*)
	Distinct bool
}

// JoinKind says which rows a join gives.
type JoinKind uint8

const (
	Inner  JoinKind = iota // a cross join if it has no keys and no condition
	Left                   // and each unmatched left row, with nulls
	Right                  // and each unmatched right row
	Full                   // and both
	Semi                   // each left row that has a match
	Anti                   // each left row that has none
	Exists                 // each left row, with Mark true or false
	In                     // each left row, with Mark as SQL's IN on the first key, which may be null
	Single                 // as Left, but a second match is an error: a scalar subquery
)

// Join pairs the rows whose keys are equal and for which the condition is true.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	Keys        []JoinKey
	Condition   sqlfilter.Expr // may be nil
	Mark        Column         // for Exists and In
	Keep        []Column       // the inputs' columns that are passed on
	BuildLeft   bool           // hold the left side in the hash table, since it is the smaller
}

// JoinKey is an expression over each side, both of one type.
type JoinKey struct {
	Left, Right sqlfilter.Expr
	NullsEqual  bool
}

// Sort orders rows, and keeps ties in the order of its input.
type Sort struct {
	Input Node
	Keys  []SortKey
	Top   int64 // only so many rows are needed, or 0 for all
}

// SortKey is one term of ORDER BY.
type SortKey struct {
	Expr                   sqlfilter.Expr
	Descending, NullsFirst bool
}

// Limit skips Offset rows and then keeps up to Rows.
type Limit struct {
	Input        Node
	Offset, Rows int64
}

// Union gives the rows of each branch in turn. Sources[b][i] is what branch b puts in Out[i], and has its type.
type Union struct {
	Out      []Column
	Branches []Node
	Sources  [][]Column
}
