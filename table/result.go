package table

import "example.com/tablefs/query/result"

// Result returns a query's rows as a file, which is closed before the query is.
func (t *Table) Result(q *Query, format result.Format) result.File {
	return format(q.Plan, func() (result.Scratch, error) { return t.stored.Scratch() })
}
