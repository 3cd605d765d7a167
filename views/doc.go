// Package views is the tree of a store as plain Go: it turns a name into a
// listing, a file or a sink. It knows nothing of FUSE, and leaves loading and
// querying to package table.
//
// node.go holds the interfaces that a transport sees. Each directory and each
// virtual file has a source file of its own; a new one needs that file and a
// line in rootEntries, tableEntries or resultEntries.
package views
