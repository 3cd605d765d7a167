// Package mutate turns DELETE and UPDATE into queries. Such a query gives the
// identity of each row that goes, and for UPDATE the row that takes its place,
// so one pass over one snapshot decides the whole transaction.
package mutate
