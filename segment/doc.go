// Package segment opens a store's tables, and reads and changes them.
//
// A reader takes a [Snapshot], which never changes. A writer fills a staging.Stage, then runs
// a [Transaction] in two steps: Prepare does everything that can fail and makes it durable,
// and Commit makes it visible. If the writer dies in between, any other process commits in its place.
//
//	backup  verify  reclaim  inbox  history     jobs done with tables
//	segment                                     Store, Table, Snapshot, Transaction
//	catalog  staging  spool  internal/commitlog names, unfinished files, a table's log
//	internal/segfile  internal/dirs             a segment's files, paths and locks
//	manifest                                    what the log means; no I/O
//	journal  family  internal/codec             bytes
//
// docs/store.md gives the layout and derives the order of writes.
package segment
