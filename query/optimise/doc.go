// Package optimise rewrites a plan to do less work for the same rows. It moves
// conditions down to the scans, finds the keys of joins, chooses their order and
// the side that each holds in memory, and drops the columns that nothing uses.
package optimise
