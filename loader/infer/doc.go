// Package infer turns the text cells of a file into typed vectors, and decides
// each column's type from the whole file, never at the cost of a value.
//
// Workers convert pages in any order, each [Chunk] with the best [Reading] known
// when it began. Every page also leaves evidence, which merges commutatively, so
// [File.Decide] gives one answer whatever the order was. The few chunks that
// guessed otherwise are then converted again with [Reading.Convert].
//
//	evidence.go                              what a column's cells add up to
//	verdict.go, widen.go                     the type of a new or an existing column
//	shape.go, nested.go                      the same for JSON arrays and objects
//	ambiguity.go, file.go, notes.go          what takes the whole file to decide
//	settled.go, name.go                      what earlier files and a column's name suggest
//	reading.go, text.go, chunk.go, scan*.go  conversion, and its fast kernels
//
// Package cell says what one cell could mean. docs/reading.md states the rules for users.
package infer
