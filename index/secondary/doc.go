// Package secondary builds and reads indexes over one column of one data file:
// a bloom filter for each page, a B-tree from values to rows, and a filter of
// each page's substrings.
//
// Build writes an index within a fixed amount of memory, whatever the size of
// the file. An Index reads and verifies only the blocks that a query needs. It
// may name rows that do not match but never leaves out one that does, and it
// stands aside when it cannot help.
package secondary
