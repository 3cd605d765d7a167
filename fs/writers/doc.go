// Package writers decides when the writer of a file has finished, and whether what
// it left is whole. Every guess and every timer of that kind is here.
//
// The kernel reports each close of a duplicated descriptor, and the last one (RELEASE) only
// after it has returned, too late for an error. A killed writer closes its files like
// any other. So the evidence comes from elsewhere:
//
//   - who else holds the file, which says whether a close is the last (closing.go);
//   - how the writers end: cleanly, in failure, or in a way that is not known (ending.go);
//   - the bytes, since programs copy whole blocks and files end with whole lines (bytes.go).
//
// Any of it may be missing. What cannot be seen counts neither for nor against a file.
package writers
