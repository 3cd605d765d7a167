// Package segment is the store on disk: the catalog of tables, each table's
// commit log, its segments, and the files that wait or were rejected.
//
// A reader takes a Snapshot, which never changes. A writer fills a Stage, then
// runs a Transaction in two steps: Prepare does everything that can fail and
// makes the transaction durable, and Commit makes it visible. If the writer dies
// in between, any other process commits in its place.
//
// A table's state is only ever changed by replaying its log (state.go), whether
// the records come from this process or another. docs/store.md gives the layout
// and derives the order of writes.
package segment
