// Package join is the hash join, for every kind of join and with either side held in memory.
//
// The build side is gathered into a table, in the order of its stream, and indexed by its keys.
// The probe side then streams past it on all cores. Pairs come in the order of the probe side;
// rows that are given alone follow the pairs of their batch, or, from the build side, come last.
//
// A build side that outgrows its memory is partitioned on disk by the hash of its keys, as is
// the probe side. A partition that no hash can split is joined a piece at a time.
package join
