// Package exec is what operators have in common: streams of batches that are
// produced on all cores, and the memory and scratch files that they share.
package exec
