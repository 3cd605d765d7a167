// Package query runs the plan of a path or of SQL.
//
// A query that only picks rows and columns of one table is a pipeline: filters
// and row windows over the table, and output expressions over its columns. Opening
// it prunes the table to a list of parts, one to a blocklet. Parts are independent,
// so callers work on them in parallel, each with a Cursor: Select filters a part on
// its encoded pages, and Read decodes the other columns for the rows that survive.
//
// Any other query becomes a tree of streams, whose scans are such pipelines. Opening
// it runs it into a temporary data file, which callers then read in the same way.
package query
