package exec

import (
	"context"

	"example.com/tablefs/format/types"
)

// Row is a value for each of some columns.
type Row = []types.Value

// Rows returns a stream of the few rows that produce works out, when they are first needed.
func Rows(env *Env, columns []Column, produce func(context.Context) ([]Row, error)) Stream {
	return &rowStream{env: env, columns: columns, produce: produce}
}

type rowStream struct {
	env     *Env
	columns []Column
	produce func(context.Context) ([]Row, error)
	rows    []Row
}

func (s *rowStream) Next(ctx context.Context) (parts int, err error) {
	if s.produce == nil {
		return 0, nil
	}
	s.rows, err = s.produce(ctx)
	s.produce = nil
	return (len(s.rows) + BatchRows - 1) / BatchRows, err
}

func (s *rowStream) Read(_ context.Context, _, part int, emit Emit) error {
	rows := s.rows[part*BatchRows : min((part+1)*BatchRows, len(s.rows))]
	batch := new(Output).Batch(s.env, s.columns, len(rows))
	for c, column := range s.columns {
		v := batch.Columns[column.Index]
		v.Reset(column.Type(), len(rows))
		for i, row := range rows {
			v.Set(i, row[c])
		}
	}
	return emit(batch)
}

func (s *rowStream) Close() {}
