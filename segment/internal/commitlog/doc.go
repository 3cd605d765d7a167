// Package commitlog reads and writes a table's log: its records, the outcomes that it has yet to
// record, its checkpoints and history files, and the pins of its readers.
package commitlog
