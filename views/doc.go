// Package views is the tree of a store as plain Go: it turns a name into a
// listing, a file or a sink. It knows nothing of FUSE, and leaves loading and
// querying to the packages under table. The name has nothing to do with SQL's views.
//
// Each directory and each virtual file has a source file of its own; a new one
// needs that file and a line in rootEntries, tableEntries or resultEntries.
package views
