package exec

import "example.com/tablefs/sqlfilter"

// Assignment gives a column the value of an expression.
type Assignment struct {
	Column Column
	Expr   sqlfilter.Expr
}

// SortKey is one term of ORDER BY.
type SortKey struct {
	Expr                   sqlfilter.Expr
	Descending, NullsFirst bool
}

// Column is a slot with its name and type.
type Column = *sqlfilter.ColumnRef

// KeyExprs returns the expression of each key.
func KeyExprs(keys []SortKey) []sqlfilter.Expr {
	exprs := make([]sqlfilter.Expr, len(keys))
	for i, key := range keys {
		exprs[i] = key.Expr
	}
	return exprs
}

// Order asks for some columns, sorted by some keys.
type Order struct {
	Columns []Column
	Keys    []SortKey
	Top     int64 // only so many rows are needed, or 0 for all
}
