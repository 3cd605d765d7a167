package statements

import (
	"context"
	"fmt"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/fit"
)

// valueRows is the rows of VALUES. Each is a batch of its own in the types that it
// was written in, because a type common to all rows could round some of them.
type valueRows struct {
	schema types.Schema // with types that serve a column which has none yet
	rows   []vector.Batch
	binder binding.Binder
}

func evaluateValues(text string, rows [][]syntax.Node, into *segment.Snapshot, names []string) (*valueRows, error) {
	clock, err := fit.ClockOf(into)
	if err != nil {
		return nil, err
	}
	v := &valueRows{binder: binding.Binder{Text: text, Clock: clock}, schema: make(types.Schema, len(rows[0]))}
	// Columns that do not match are reported when the rows are written.
	sources, _ := fit.MatchColumns(into.Schema(), names, len(rows[0]))
	for i, row := range rows {
		row = slices.Clone(row)
		for column, from := range sources {
			if from >= 0 && from < len(row) {
				row[from] = syntax.StoredIn(row[from], into.Schema()[column].Type)
			}
		}
		if err := v.add(row); err != nil {
			return nil, inRow(i, err)
		}
	}
	return v, nil
}

func inRow(i int, err error) error { return fmt.Errorf("row %d: %w", i+1, err) }

func (v *valueRows) add(row []syntax.Node) error {
	batch := vector.Batch{Rows: 1}
	for i, node := range row {
		cell, err := v.evaluate(node)
		if err != nil {
			return err
		}
		batch.Columns = append(batch.Columns, cell)
		if wider, ok := types.Widen(v.schema[i].Type, cell.Type); ok {
			v.schema[i].Type = wider
		}
	}
	v.rows = append(v.rows, batch)
	return nil
}

func (v *valueRows) evaluate(node syntax.Node) (*vector.Vector, error) {
	expr, err := v.binder.Expr(node)
	if err != nil {
		return nil, err
	}
	return new(sqlfilter.Evaluator).Eval(expr, &vector.Batch{Rows: 1})
}

func (v *valueRows) Schema() types.Schema { return v.schema }

func (v *valueRows) Batches(_ context.Context, emit func(*vector.Batch) error) error {
	for i := range v.rows {
		if err := emit(&v.rows[i]); err != nil {
			return inRow(i, err)
		}
	}
	return nil
}
