package engine

import (
	"context"
	"reflect"
	"time"

	"example.com/tablefs/format/record"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query"
	"example.com/tablefs/query/result"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
)

// Query is a plan bound to one snapshot of each table that it reads. Making one reads no rows,
// but for a sample of any text that it orders. It must be closed.
type Query struct {
	Plan *query.Plan
	// Snapshot is the table's, if Table.Query made the query.
	Snapshot *segment.Snapshot
	catalog  *Catalog
}

// Query binds steps, such as "amount>5" and "limit:10", to the table as it is now, or as a first step at: says.
func (t *Table) Query(ctx context.Context, steps ...string) (*Query, error) {
	snapshot, steps, err := startOf(ctx, t, steps)
	if err != nil {
		return nil, err
	}
	c, name := t.Store.NewCatalog(ctx), t.Name()
	c.Pin(name, snapshot)
	q, err := c.Query(steps, func(c *Catalog) (*query.Plan, error) {
		return query.Scan(name, scan.Table(snapshot), c.options()), nil
	})
	if err == nil {
		q.Snapshot = snapshot
	}
	return q, err
}

// Query binds one SELECT, which has a ? for each argument, to the store as it is now.
func (s *Store) Query(ctx context.Context, sql string, args ...any) (*Query, error) {
	parsed, err := ParseQuery(sql, args)
	if err != nil {
		return nil, err
	}
	return s.QueryOf(ctx, parsed)
}

// QueryOf is Query for one that has been parsed.
func (s *Store) QueryOf(ctx context.Context, parsed *syntax.Query) (*Query, error) {
	return s.NewCatalog(ctx).QueryOf(parsed)
}

// QueryOf is Query for a SELECT.
func (c *Catalog) QueryOf(parsed *syntax.Query) (*Query, error) {
	return c.Query(nil, func(c *Catalog) (*query.Plan, error) { return c.Bind(parsed) })
}

// Query hands the catalog over to the query that it returns, or closes it.
func (c *Catalog) Query(steps []string, start func(*Catalog) (*query.Plan, error)) (q *Query, err error) {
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
		c.note(c.store.Stored.Now())
	}
	return &Query{Plan: p, catalog: c}, nil
}

// Time is the last change to the tables and views that the query reads, or
// the time of its making if it reads the clock.
func (q *Query) Time() time.Time { return q.catalog.modified }

// Result returns the rows as a file, which is closed before the query is.
func (q *Query) Result(format result.Format) result.File { return format(q.Plan) }

// Close releases the query's snapshots.
func (q *Query) Close() { q.catalog.Close() }

func ArgumentsOf(args []any) (_ []syntax.Argument, err error) {
	arguments := make([]syntax.Argument, len(args))
	for i, arg := range args {
		if arguments[i], err = argumentOf(arg); err != nil {
			return nil, fault.Invalid.Errorf("argument %d: %w", i+1, err)
		}
	}
	return arguments, nil
}

func argumentOf(arg any) (a syntax.Argument, err error) {
	if a.Type, a.Value, err = record.ValueOf(arg); err != nil || a.Value.Null {
		return a, err
	}
	switch held := record.Held(arg); a.Type.Kind {
	case types.TimestampTZ:
		moment, ok := reflect.TypeAssert[time.Time](held)
		a.InUTC = ok && moment.Location() == time.UTC
	case types.Array:
		a.Items = make([]syntax.Argument, held.Len())
		for i := 0; err == nil && i < len(a.Items); i++ {
			a.Items[i], err = argumentOf(held.Index(i).Interface())
		}
	}
	return a, err
}

// ParseQuery parses one SELECT, which has a ? for each argument.
func ParseQuery(sql string, args []any) (*syntax.Query, error) {
	arguments, err := ArgumentsOf(args)
	if err != nil {
		return nil, err
	}
	return syntax.ParseQuery(sql, arguments...)
}
