// Bench times tablefs, through a real mount, beside DuckDB, ClickHouse and
// Polars, and checks that they all give the same answers. Start it with
// bench/run; docs/benchmarks.md describes the method.
//
// What is measured is data: data sets and sizes (dataset.go), forms (forms.go), each data
// set's workloads (lineitem.go) and the engines (engine.go). A suite is one
// data set at one size in one form, and trial.go runs one engine over it.
// The results go to a verdict (verdict.go) and to the docs (publish.go).
//
// It is a module of its own so that no peer enters the product's go.mod.
package main
