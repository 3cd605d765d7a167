// Package query runs the plan of a path or of SQL.
//
// A query that only picks rows and columns of one table is a scan.Pipeline, which runs as it
// is read. Any other becomes a tree of streams, whose leaves are such pipelines. Opening it
// runs it into a temporary data file, which callers then read in the same way.
package query
