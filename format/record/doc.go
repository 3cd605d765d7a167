// Package record converts between Go values and columns, for the typed rows of
// packages table and format. It never rounds, truncates or invents a value: what
// the other side cannot hold exactly is an error. docs/go.md has the rules.
//
// Programs use it through those two packages; its own names may change.
package record
