// Package match is the algebra of materialized views: which rows to store for a
// query, how to bring them up to date, and which other queries they can answer.
//
// It works on plans as the binder makes them, before they are optimised. A plan
// is flattened into a block: some inputs, the conditions that join and filter
// them, and perhaps a grouping. An input is a table, or an operator such as an
// outer join that must be the same on both sides. Tables are the same only if
// their identities are, so a stale view matches nothing.
package match
