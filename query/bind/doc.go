// Package bind turns a SELECT, or the steps of a path, into a plan.
//
// Its plans are correct and naive: a scan reads every column, a FROM list is
// cross joins under a filter, and a subquery is a join whose condition is what
// tied it to the query around it. Making them fast is left to package optimise.
package bind
