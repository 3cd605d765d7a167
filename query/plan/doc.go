// Package plan is the one description of a query, which paths and SQL both compile to.
//
// Every column of a query has a slot: a number, unique in that query, that is
// the Index of its ColumnRef and its place in any batch. Operators can therefore
// be reordered, and columns dropped, without rewriting an expression.
package plan
