package mutate

import (
	"context"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/query"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

// Rows runs a query from Deleting or Updating. It gives the new rows, and notes the old.
type Rows struct {
	plan *query.Plan
	old  manifest.RowSet
}

// Of returns the rows of a plan.
func Of(plan *query.Plan) *Rows { return &Rows{plan: plan, old: manifest.RowSet{}} }

// Schema lists the columns of the new rows.
func (r *Rows) Schema() types.Schema { return r.plan.Schema()[identityColumns:] }

// Batches passes the new rows to emit.
func (r *Rows) Batches(ctx context.Context, emit func(*vector.Batch) error) error {
	return r.plan.Batches(ctx, func(batch *vector.Batch) error {
		r.old.AddAll(batch.Columns[0].Ints, batch.Columns[1].Ints)
		return emit(&vector.Batch{Rows: batch.Rows, Columns: batch.Columns[identityColumns:]})
	})
}

// Old is the rows that Batches has read, which the transaction deletes.
func (r *Rows) Old() []manifest.LoadRows { return r.old.List() }

// Rereads reports whether a subquery reads the table that is being changed. The
// statement then rests on rows that it leaves alone, so any commit in between
// voids it. Otherwise only one that removes or changes rows does, and loads go on meanwhile.
func Rereads(p *query.Plan, table *segment.Snapshot) bool {
	others := func(s *plan.Scan) bool { return s.Relation != scan.Table(table) }
	return len(slices.DeleteFunc(plan.Scans(p.Query().Root), others)) > 1
}

// identityColumns is how many columns, the load and the ordinal, lead each row.
const identityColumns = 2

// Deleting returns the query for the rows that a DELETE removes.
func Deleting(d *syntax.Delete) *syntax.Query { return selecting(d.Target, nil) }

// Updating returns the query for the rows that an UPDATE changes, with all their columns as they will be.
func Updating(u *syntax.Update, schema types.Schema) (*syntax.Query, error) {
	values, scope, names := map[string]syntax.Node{}, binding.NewScope(schema), schema.Names()
	for _, setting := range u.Set {
		entry, err := binding.Binder{Scope: scope, Text: u.Text}.Resolve(setting.Column)
		if err != nil {
			return nil, err
		}
		i := slices.Index(names, entry.Name)
		switch {
		case i < 0:
			return nil, fault.Invalid.Errorf("%.80q is not a whole column; set the column that holds it", setting.Column.Text)
		case values[entry.Name] != nil:
			return nil, fault.Invalid.Errorf("the column %q is set twice", entry.Name)
		}
		values[entry.Name] = syntax.StoredIn(setting.Value, schema[i].Type)
	}
	return selecting(u.Target, []syntax.SelectItem{{Replace: values}}), nil
}

func selecting(target syntax.Target, values []syntax.SelectItem) *syntax.Query {
	return &syntax.Query{Text: target.Text, Limit: syntax.NoLimit, Body: &syntax.Block{
		Items: append([]syntax.SelectItem{named(types.LoadColumn.Name), named(syntax.OrdinalName)}, values...),
		From:  &syntax.TableName{Name: target.Table, Alias: syntax.Alias{Name: target.Alias}, Ordinals: true},
		Where: target.Where,
	}}
}

func named(column string) syntax.SelectItem {
	return syntax.SelectItem{Expr: &syntax.Name{Text: column, Quoted: true}}
}
