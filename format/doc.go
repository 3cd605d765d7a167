// Package format writes and reads the columnar data file.
//
//	file     = header | blocklet... | footer | trailer
//	blocklet = one chunk per column, the unit of I/O and of parallel work
//	chunk    = directory | dictionary | page..., a page being the unit of decoding
//
// Pages line up across the columns of a blocklet. The footer holds each
// directory's checksum and a directory holds each of its pages', so no byte is
// used before it has been verified. docs/format.md gives every field.
package format
