// Package loader turns an input file into data files. It knows nothing of the
// store: the caller supplies the bytes and the place to write, and commits the result.
//
// A load is a pipeline on all cores that starts while the input is still growing:
//
//	source -> blocks -> pages of text cells -> typed vectors -> chunks -> blocklets
//	          (serial)  (a worker per block)                              (in order)
//
// Types are decided from the whole file, yet each block is encoded as soon as it
// is read, with what is known so far. If the final decision differs, a second
// pass reads the affected blocks again and encodes only the affected columns.
package loader
