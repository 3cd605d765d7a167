// Package engine is a store and its tables as the mount, the command and package table use them:
// it binds queries to snapshots, and turns files and rows into transactions.
//
//	table                      the promised API
//	statements                 runs SQL other than queries
//	saved  undo  upkeep        saved views; UNDO LOAD; clean-up, backups and monitoring
//	engine                     Store, Table, Query
//	materialized  compact  publish  mutate
//	drop  upsert  fit  property
package engine
