// Package query turns steps into a plan and runs it.
//
// A plan is a table, filters and row windows over it, and output expressions
// over its columns. Opening a plan prunes the table to a list of parts, one to a
// blocklet. Parts are independent, so callers work on them in parallel, each
// with a Cursor: Select filters a part on its encoded pages, and Read decodes the
// other columns for the rows that survive.
package query
