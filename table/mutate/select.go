package mutate

import (
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

// identityColumns is how many columns, the load and the ordinal, lead each row.
const identityColumns = 2

// Deleting returns the query for the rows that a DELETE removes.
func Deleting(d *syntax.Delete) *syntax.Query { return selecting(d.Target, nil) }

// Updating returns the query for the rows that an UPDATE changes, with all their columns as they will be.
func Updating(u *syntax.Update, schema types.Schema) (*syntax.Query, error) {
	items := make([]syntax.SelectItem, len(schema))
	for _, setting := range u.Set {
		entry, err := binding.Binder{Scope: binding.NewScope(schema), Text: u.Text}.Resolve(setting.Column)
		if err != nil {
			return nil, err
		}
		i := slices.Index(schema.Names(), entry.Name)
		switch {
		case i < 0:
			return nil, fault.Invalid.Errorf("%.80q is not a whole column; set the column that holds it", setting.Column.Text)
		case items[i].Expr != nil:
			return nil, fault.Invalid.Errorf("the column %q is set twice", entry.Name)
		}
		items[i].Expr = syntax.StoredIn(setting.Value, schema[i].Type)
	}
	for i, column := range schema {
		if items[i].Expr == nil {
			items[i] = named(column.Name)
		}
	}
	return selecting(u.Target, items), nil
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
