package table

import (
	"context"
	"sync/atomic"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query"
	"example.com/tablefs/query/bind"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/result"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
)

// Query is a plan bound to one snapshot of each table that it reads. Making one reads no rows,
// but for a sample of any text that it orders.
// [Rows], [Query.Batches] and [Query.WriteCSV] each run it anew on those snapshots. It must be closed.
type Query struct {
	// Plan and Snapshot serve the mount and the command, and may change.
	Plan *query.Plan
	// Snapshot is the table's, if Table.Query made the query.
	Snapshot *segment.Snapshot
	catalog  *queryCatalog
	closed   atomic.Bool
}

// Query binds steps, such as "amount>5" and "limit:10", to the table as it is now, or as a first step at: says.
// Steps are the text of a path; to filter by a program's values, use [Table.Select].
func (t *Table) Query(ctx context.Context, steps ...string) (*Query, error) {
	snapshot, steps, err := t.startOf(ctx, steps)
	if err != nil {
		return nil, err
	}
	c, name := t.store.newCatalog(ctx), t.Name()
	c.Pin(name, snapshot)
	q, err := c.query(steps, func(c *queryCatalog) (*query.Plan, error) {
		return query.Scan(name, scan.Table(snapshot), c.options()), nil
	})
	if err == nil {
		q.Snapshot = snapshot
	}
	return q, err
}

// Query binds one SELECT, which has a ? for each argument, to the store as it is now.
func (s *Store) Query(ctx context.Context, sql string, args ...any) (*Query, error) {
	parsed, err := parseQuery(sql, args)
	if err != nil {
		return nil, err
	}
	return s.query(ctx, parsed)
}

func (s *Store) query(ctx context.Context, parsed *syntax.Query) (*Query, error) {
	return s.newCatalog(ctx).queryOf(parsed)
}

func (c *queryCatalog) queryOf(parsed *syntax.Query) (*Query, error) {
	return c.query(nil, func(c *queryCatalog) (*query.Plan, error) { return c.bind(parsed) })
}

// query hands the catalog over to the query that it returns, or closes it.
func (c *queryCatalog) query(steps []string, start func(*queryCatalog) (*query.Plan, error)) (q *Query, err error) {
	defer func() {
		if q == nil {
			c.Close()
		}
	}()
	defer fault.Recover(&err)
	p, err := start(c)
	for i := 0; i < len(steps) && err == nil; i++ {
		p, err = p.Step(steps[i])
	}
	if err != nil {
		return nil, err
	}
	if p.Volatile() {
		c.note(c.store.stored.Now())
	}
	return &Query{Plan: p, catalog: c}, nil
}

func (c *queryCatalog) bind(parsed *syntax.Query) (*query.Plan, error) {
	bound, err := bind.Select(parsed, c)
	if err != nil {
		return nil, err
	}
	return c.Plan(bound), nil
}

// Plan makes a query that was bound to the catalog ready to run.
func (c *queryCatalog) Plan(bound *plan.Query) *query.Plan { return query.New(bound, c.options()) }

// options are what every query of the store runs with.
func (c *queryCatalog) options() query.Options {
	return query.Options{Budget: c.store.stored.Budget(), Scratch: c.store.stored.Scratch, Rewrite: c.rewrite}
}

// Time is the last change to the tables and views that the query reads, or
// the time of its making if it reads the clock.
func (q *Query) Time() time.Time { return q.catalog.modified }

// Result returns the rows as a file, which is closed before the query is.
func (q *Query) Result(format result.Format) result.File { return format(q.Plan) }

// Close releases the query's snapshots.
func (q *Query) Close() {
	if !q.closed.Swap(true) {
		q.catalog.Close()
	}
}
