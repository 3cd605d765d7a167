// Package result presents a query's rows as a file that has a true size and can
// be read at any offset, without ever being held or spooled whole.
//
// A first pass measures each part of the query: it filters, keeps the selection,
// and adds up the width of the text, which for whole pages the data file already
// records. That maps any offset to a piece, a few pages that can be printed on
// their own. Pieces are printed on demand, ahead of the reader and in parallel.
package result
