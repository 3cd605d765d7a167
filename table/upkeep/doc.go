// Package upkeep is what a store's owner runs: cleaning, compacting, purging, copying and monitoring.
package upkeep
