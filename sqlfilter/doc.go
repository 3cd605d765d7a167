// Package sqlfilter is typed expressions, evaluated a vector at a time with SQL's semantics.
//
//	text --syntax--> tree --binding, function--> Expr --Evaluator--> vector
//	                                             Expr --Normalize--> predicate.Condition
//
// An Expr is immutable and may be shared between goroutines. Constants are folded as it is built.
package sqlfilter
