// Package history answers questions about a table's past loads and versions.
package history
