// Package sorter is a stable, parallel, external sort of columns.
//
// Rows that fit a worker's share of the memory are sorted there. More rows are
// first divided among key ranges, whose splitters come from a sample: each worker
// sorts a group of parts, cuts it at the splitters and spills the pieces. The pieces
// of one range are then merged by one worker, apart from all other ranges. A range
// that is still too large is divided again, which is how further passes come about.
//
// Only the keys are ever compared. Every other column is moved on its own by the
// resulting permutation, so the working set stays in the processor's cache however
// wide the rows are, and text that came with a dictionary travels as codes.
package sorter
