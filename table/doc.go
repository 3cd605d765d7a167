// Package table is the Go API of tablefs: open a store, load rows or files into
// its tables, and query them. It needs no mount, and may share a store with one.
//
//	store, err := table.Open("store", table.Options{Create: true})
//	defer store.Close()
//	sales, err := store.CreateTable("sales")
//	err = table.Insert(ctx, sales, []Sale{{"Paris", 120}, {"Oslo", 80}})
//
//	q, err := sales.Select(ctx, []string{"City", "Amount"}, "Amount > ?", 100)
//	defer q.Close()
//	for sale, err := range table.Rows[Sale](ctx, q) { ... }
//
// The names and fields that docs/go.md lists keep their meaning from one release to the next.
// The packages below this one serve the mount and the command, and may change in any release.
//
// # Values
//
// Write ? in SQL and pass the value as an argument: it is never read as SQL. A struct's fields
// match columns by name, or by a tag such as `tablefs:"unit price"`. A nil pointer is NULL.
// Nothing is rounded or cut: a value that the other side cannot hold exactly is an error.
// docs/go.md lists the Go types of each column type.
package table
