// Package syntax turns the text of path steps, SQL expressions and statements
// into trees, and quotes names and strings for the SQL that tablefs writes.
//
// It knows no columns. Where the meaning of some text depends on them, as in
// city=Paris, the tree keeps both readings (see Bare) and package binding chooses.
package syntax
