// Package scan reads relations.
//
// A [Pipeline] is filters and row windows over a paged relation, and output expressions over
// its columns. Opening it prunes the relation to a list of parts, one to a blocklet. Parts are
// independent, so callers work on them in parallel, each with a [Cursor]: Select filters a part
// on its encoded pages, and Read decodes the other columns for the rows that survive.
package scan
