// Package publish keeps a Delta Lake table in step with a table of the store.
//
// Each Parquet file of the copy holds the rows that show in a run of stored
// blocklets, and its entry in the log says which, with a digest of all that
// decides its content. A publish compares those entries with a snapshot, writes
// files for the blocklets that no valid file covers, and commits once. So it needs
// no state outside the destination, and no knowledge of what changed the table.
package publish
