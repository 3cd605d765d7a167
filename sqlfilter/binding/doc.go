// Package binding gives a parsed expression its columns, its functions and its types.
package binding
