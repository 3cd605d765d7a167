// Package format writes and reads the columnar data file, with or without a store.
//
//	err := format.WriteRows(out, nil, slices.Values(sales))
//
//	file, err := format.OpenReader("sales.tfs", in, size)
//	for sale, err := range format.ReadRows[Sale](file) { ... }
//
// [WriteRows], [OpenReader], [ReadRows], [File.Batches], [File.Schema], [File.Rows], [File.Verify]
// and the kinds of error keep their meaning from one release to the next; docs/go.md has the
// rules for Go values. Every other exported name serves the store, and may change.
//
// # Layout
//
//	file     = header | blocklet... | footer | trailer
//	blocklet = one chunk per column, the unit of I/O and of parallel work
//	chunk    = directory | dictionary | page..., a page being the unit of decoding
//
// Pages line up across the columns of a blocklet. The footer holds each
// directory's checksum and a directory holds each of its pages', so no byte is
// used before it has been verified. docs/format.md gives every field.
package format
