// Package statements runs SQL statements. Each kind has a file, and a line in runners.
package statements
