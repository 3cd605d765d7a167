// Package nested takes vectors of ARRAY, STRUCT and MAP values, which are JSON text, apart into
// a vector for each child, and puts them together again. Working on a child's whole vector
// lets numbers be parsed and printed by the kernels of flat columns.
package nested
