// Package sqlfilter gives parsed expressions their types and evaluates them a
// vector at a time, with SQL's semantics.
//
// An expression passes through three stages:
//
//	Binder, Scope.BindFilter             syntax tree to Expr; constants are folded
//	Normalize                            Expr to Condition, for indexes and encoded pages
//	Evaluator                            Expr and batch to vector
//
// An Expr is immutable and may be shared between goroutines. To add a function,
// write its file and list it in function.go.
package sqlfilter
