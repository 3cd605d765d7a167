package limits

const (
	// QueryDepth bounds the nesting of subqueries and views.
	QueryDepth = 64
	// QueryParts, QueryColumns and QueryTerms bound a query once each use of a view or WITH
	// query is written out: its tables, joins and SELECTs, their columns, and its expressions.
	QueryParts   = 2000
	QueryColumns = 100_000
	QueryTerms   = 2_000_000
)
