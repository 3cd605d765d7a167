package plan

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/sqlfilter"
)

// These are what streams and plans share.
type (
	Column     = exec.Column
	Assignment = exec.Assignment
	SortKey    = exec.SortKey
)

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

// AssignedExprs returns the expression of each assignment.
func AssignedExprs(assignments []Assignment) []sqlfilter.Expr {
	exprs := make([]sqlfilter.Expr, len(assignments))
	for i, a := range assignments {
		exprs[i] = a.Expr
	}
	return exprs
}

// Assigned lists the columns that some assignments fill.
func Assigned(assignments []Assignment) []Column {
	columns := make([]Column, len(assignments))
	for i, a := range assignments {
		columns[i] = a.Column
	}
	return columns
}

// AsExprs returns each column as an expression.
func AsExprs(columns []Column) []sqlfilter.Expr {
	exprs := make([]sqlfilter.Expr, len(columns))
	for i, column := range columns {
		exprs[i] = column
	}
	return exprs
}
