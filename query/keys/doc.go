// Package keys numbers the distinct keys of joins and groups, a batch at a time.
//
// A key is one row of some vectors. Null equals null here, and -0 equals 0.
// Each column is first reduced to an integer, text by numbering it, so that one
// table of integers serves every combination of types. Keys whose values lie
// close together are found in an array, and the others by hashing.
package keys
