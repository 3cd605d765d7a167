package predicate

import (
	"fmt"

	"example.com/tablefs/format/types"
)

// Condition describes a set of rows, in the terms that indexes and encoded pages
// can answer. It has two values, not three: a row matches or it does not.
type Condition interface {
	condition()
}

// And matches the rows that all its terms match. A Residual may fail on a row
// that an earlier term rules out, so it must see only the rows that remain.
type And []Condition

// Or matches the rows that any term matches. A Residual may fail on a row that
// an earlier term matches, so it must see only the rows that remain.
type Or []Condition

// Always matches every row.
type Always struct{}

// Never matches no row.
type Never struct{}

// InSet matches the rows whose value in a column is in a set.
type InSet struct {
	Column int
	Of     types.Column
	Set    Set
}

// Like matches the rows whose text in a column fits a pattern or, if Negated,
// does not. Null matches neither way.
type Like struct {
	Column  int
	Pattern *Pattern
	Negated bool
	Source  fmt.Stringer // the expression that tests the pattern
}

// Opaque is part of any Condition of another package. No index can answer one.
type Opaque struct{}

func (And) condition() {}

func (Or) condition() {}

func (Always) condition() {}

func (Never) condition() {}

func (InSet) condition() {}

func (Like) condition() {}

func (Opaque) condition() {}
