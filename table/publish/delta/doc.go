// Package delta reads and writes the log of a Delta Lake table: its commits,
// checkpoints, schema and statistics, and the manifest for engines that cannot
// read the log.
//
// It covers tables that it alone writes. They have no partitions, column mapping
// or deletion vectors, so each data file is plain Parquet that any reader understands.
package delta
