package views

import (
	"context"

	"example.com/tablefs/format/types"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

func (d *tableDir) columnsCSV(ctx context.Context) (vfs.Node, error) {
	return d.describe(ctx, listColumns)
}

func listColumns(ctx context.Context, snapshot *engine.Snapshot) ([]byte, error) {
	summaries, err := engine.Summarize(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	var l listing
	l.add("name", "type", "nulls", "min", "max", "unit")
	for i, column := range snapshot.Schema() {
		s := summaries[i]
		if !s.HasValues() {
			s.Min, s.Max = types.NullValue, types.NullValue
		}
		l.add(asText(column.Name), column.Type.String(), count(s.Nulls),
			cell(column.Type, s.Min), cell(column.Type, s.Max), asText(column.Unit))
	}
	return l, nil
}

func cell(t types.Type, value types.Value) string {
	if t.IsText() {
		return asText(types.Text(t, value))
	}
	return types.Text(t, value)
}
