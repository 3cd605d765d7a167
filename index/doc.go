// Package index finds the segments, blocklets and pages that can hold rows for a
// condition. It may keep too much but never too little, so pruning changes a
// query's speed and not its answer.
package index
