// Package staging writes the files of a segment, and its indexes, ahead of the transaction that adds it.
package staging
