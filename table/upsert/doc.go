// Package upsert keeps a table's primary key unique: rows that arrive replace
// those that have their keys, in the same transaction.
//
// The arriving keys are held in memory, a share of them at a time if they would
// exceed the budget. The old rows are found by a filter on those keys, which the
// table's indexes answer.
package upsert
