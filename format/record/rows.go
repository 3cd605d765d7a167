package record

import (
	"errors"
	"iter"
	"reflect"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// Decode yields the rows of batches as Go values, which share no memory with them. An error is the last thing yielded.
func Decode[T any](schema types.Schema, batches iter.Seq2[*vector.Batch, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var row, zero T
		dst, count := reflect.ValueOf(&row).Elem(), int64(0)
		l, err := layoutOf(dst.Type(), schema, false)
		if err != nil {
			yield(zero, err)
			return
		}
		for batch, err := range batches {
			for i := 0; err == nil && i < batch.Rows; i++ {
				row, count = zero, count+1
				if err = l.decode(dst, batch, i, count); err == nil && !yield(row, nil) {
					return
				}
			}
			if err != nil {
				yield(zero, err)
				return
			}
		}
	}
}

func (l *layout) decode(dst reflect.Value, batch *vector.Batch, row int, ordinal int64) error {
	switch {
	case l.shape == positional:
		dst.Set(reflect.MakeSlice(dst.Type(), len(l.cells), len(l.cells)))
	case l.shape == named && dst.Kind() == reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
	}
	for i := range l.cells {
		c := &l.cells[i]
		if err := c.set(c.in(dst, l.shape), batch.Columns[c.position].Value(row)); err != nil {
			return c.failure(ordinal, err)
		}
	}
	return nil
}

// Encoder turns Go rows into batches. It serves one goroutine.
type Encoder[T any] struct{ layout }

// NewEncoder matches T with some or all columns of a schema.
func NewEncoder[T any](schema types.Schema) (*Encoder[T], error) {
	l, err := layoutOf(reflect.TypeFor[T](), schema, true)
	return &Encoder[T]{l}, err
}

// fullBatchBytes ends a batch of long text early.
const fullBatchBytes = 16 << 20

// Encode passes the rows to emit, in batches that are valid during the call.
// A batch has batchRows rows, unless it is the last or its text is very long.
func (e *Encoder[T]) Encode(rows iter.Seq2[T, error], batchRows int, emit func(*vector.Batch) error) error {
	batch, bytes, count := &vector.Batch{}, 0, int64(0)
	for _, c := range e.cells {
		batch.Columns = append(batch.Columns, vector.Of(c.column.Type))
	}
	var held T
	src := reflect.ValueOf(&held).Elem()
	for row, err := range rows {
		if err != nil {
			return err
		}
		held, count = row, count+1
		size, err := e.encode(batch, src, count)
		if err != nil {
			return err
		}
		if bytes += size; batch.Rows < batchRows && bytes < fullBatchBytes {
			continue
		}
		if err := emit(batch); err != nil {
			return err
		}
		batch.Rows, bytes = 0, 0
		for _, v := range batch.Columns {
			v.Reset(v.Type, 0)
		}
	}
	if batch.Rows == 0 {
		return nil
	}
	return emit(batch)
}

var errNotNull = errors.New("it is NOT NULL, and the row has no value for it")

// encode appends a row, and returns the length of its text.
func (l *layout) encode(batch *vector.Batch, src reflect.Value, ordinal int64) (size int, err error) {
	switch {
	case l.shape == positional && src.Len() != len(l.cells):
		return 0, fault.BadData.Errorf("row %d has %d values for %d columns", ordinal, src.Len(), len(l.cells))
	case l.shape == named && src.Kind() == reflect.Pointer && src.IsNil():
		return 0, fault.BadData.Errorf("row %d is a nil pointer", ordinal)
	}
	for i := range l.cells {
		c := &l.cells[i]
		v, err := c.encode(c.in(src, l.shape))
		if err == nil && v.Null && c.column.NotNull {
			err = errNotNull
		}
		if err != nil {
			return 0, c.failure(ordinal, err)
		}
		if size += len(v.Text); size > limits.RowBytes {
			return 0, fault.TooLarge.Errorf("row %d has more than %d bytes; split it", ordinal, limits.RowBytes)
		}
		batch.Columns[i].Append(v)
	}
	batch.Rows++
	return size, nil
}

// All yields the rows of a slice, and no error.
func All[T any](rows []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}

// Wanted lists the columns of a schema that Decode would put in a T.
func Wanted[T any](schema types.Schema) (types.Schema, error) {
	l, err := layoutOf(reflect.TypeFor[T](), schema, false)
	return l.Schema(), err
}
