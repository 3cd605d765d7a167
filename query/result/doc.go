// Package result presents a query's rows as a file that has a true size and can
// be read at any offset. A [Format] is of one of two families.
//
// [Buffered] formats have a size only once they are produced. Groups of rows are
// encoded in parallel and written in order to a scratch file, which serves the reads.
//
// [Printed] formats are text that is never held or buffered whole.
// A first pass measures each part of the query: it filters, keeps the selection,
// and adds up the width of the text, which for whole pages of CSV the data file
// records. That maps any offset to a piece, a few pages that can be printed on
// their own. Pieces are printed on demand, ahead of the reader and in parallel.
package result
