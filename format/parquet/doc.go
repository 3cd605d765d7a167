// Package parquet reads the columns of a Parquet file into typed vectors, and
// writes vectors as one.
//
// A [Reader] walks the page headers and cuts the rows into slices of bounded
// size, whatever the row groups are. Slices are then decoded side by side, each
// column by a [Cursor].
//
// parquet-go supplies the metadata and the bit unpacking. Its page readers size
// their buffers by what the file claims, so values are decoded here, a few
// thousand at a time, with every count checked first.
//
//	file.go, tree.go, schema.go   the footer, and the type of each column
//	reader.go, levels.go          page headers and slices
//	page.go, codec.go, expand.go  a page's bytes, brought to one of three layouts
//	cursor.go, plain.go, runs.go  physical values
//	logical.go                    what those values mean
//	assemble.go                   lists, maps and structs, from the levels of their leaves
//
// A [Writer], in write*.go, takes row groups from encoders that work side by side.
// It writes version 1 pages, plain or by dictionary, with Snappy, which every reader knows.
package parquet
