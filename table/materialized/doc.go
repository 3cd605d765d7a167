// Package materialized keeps materialized views: it creates them, brings them up
// to date, and offers them to queries. The algebra is in query/match.
//
// A view is a table that records, in the same commit as its rows, its query and a
// fingerprint of each table that the rows were made from. No commit spans tables, so a
// view lags for a moment after a load, or until the next use after a crash. That
// is safe, since it answers only queries whose snapshots have those very fingerprints.
package materialized
