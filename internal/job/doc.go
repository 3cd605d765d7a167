// Package job keeps track of the queries, statements and loads that a process is running, so that
// they can be listed and ended, and so that no query takes more than its share of time or disk.
package job
