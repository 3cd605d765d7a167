package exec

import "example.com/tablefs/format/vector"

// Output is the batch that one worker of an operator fills and emits. The zero value is ready for use.
type Output struct {
	batch   vector.Batch
	vectors []vector.Vector
}

// Batch returns a batch with a vector of its own, to be filled, in the slot of each column.
func (o *Output) Batch(env *Env, columns []Column, rows int) *vector.Batch {
	if o.batch.Columns == nil {
		o.batch.Columns, o.vectors = make([]*vector.Vector, env.Slots), make([]vector.Vector, len(columns))
	}
	for i, column := range columns {
		o.batch.Columns[column.Index] = &o.vectors[i]
	}
	o.batch.Rows = rows
	return &o.batch
}

// Take returns the listed rows of some columns of a batch, whose text it borrows.
func (o *Output) Take(env *Env, columns []Column, src *vector.Batch, rows []uint32) *vector.Batch {
	batch := o.Batch(env, columns, len(rows))
	for _, column := range columns {
		batch.Columns[column.Index].TakeCoded(src.Columns[column.Index], rows)
	}
	return batch
}
