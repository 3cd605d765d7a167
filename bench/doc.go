// Bench times tablefs, through a real mount, beside DuckDB, ClickHouse and
// Polars, and checks that they all give the same answers. Start it with
// bench/run; docs/benchmarks.md describes the method.
//
// What is measured is data: datasets, sizes and forms (dataset.go), each data
// set's workloads (lineitem.go) and the engines (engine.go). A suite is one
// data set at one size in one form, and measure.go runs one engine over it.
//
// It is a module of its own so that no peer enters the product's go.mod.
package main
