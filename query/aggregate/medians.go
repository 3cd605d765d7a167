package aggregate

import (
	"context"
	"errors"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/keys"
	"example.com/tablefs/query/plan"
)

// medians keeps all rows, in partitions, and then gives each group's median. A
// partition too large for memory is divided again, down to a single group if need be.
type medians struct {
	env        *exec.Env
	columns    []plan.Column
	keys       []types.Type
	value      types.Type
	partitions *exec.Partitions
	started    bool
}

func newMedians(env *exec.Env, columns []plan.Column) *medians {
	n := len(columns) - 1
	m := &medians{env: env, columns: columns, value: columns[n].Type(), partitions: exec.NewPartitions(withSlots(env, columns), columns, 0)}
	for _, column := range columns[:n] {
		m.keys = append(m.keys, column.Type())
	}
	return m
}

func (m *medians) take(ctx context.Context, worker, _ int, batch *vector.Batch) error {
	return m.partitions.Append(ctx, worker, 0, batch, batch.Columns[:len(m.keys)])
}

func (m *medians) Next(context.Context) (int, error) {
	if m.started {
		return 0, nil
	}
	m.started = true
	return exec.FanOut, nil
}

func (m *medians) Read(ctx context.Context, _, part int, emit exec.Emit) error {
	return m.reduce(ctx, m.partitions.Buffers[part], 1, emit)
}

func (m *medians) Close() { m.partitions.Close() }

func (m *medians) reduce(ctx context.Context, buffer *exec.Buffer, level int, emit exec.Emit) error {
	defer buffer.Close()
	room := memory.Allowance{Share: m.env.Memory, Free: unreservedBytes}
	defer room.Release()
	const mostTextBytes = 1 << 31 // that one vector holds
	if size := buffer.Bytes(); level == exec.DeepestLevel || size < mostTextBytes && covers(&room, m.bytesInMemory(buffer), len(m.keys) == 0) {
		return m.inMemory(ctx, buffer, emit)
	}
	table, errSeveral := keys.New(m.keys), errors.New("several groups")
	var ids []uint32
	err := buffer.Each(ctx, func(batch *vector.Batch) error {
		if ids = table.Insert(ids, batch.Columns[:len(m.keys)], batch.Rows); table.Len() > 1 {
			return errSeveral
		}
		return nil
	})
	if errors.Is(err, errSeveral) {
		return m.divide(ctx, buffer, level, emit)
	} else if err != nil {
		return err
	}
	value, err := medianByPasses(ctx, buffer, len(m.keys), m.value)
	if err != nil {
		return err
	}
	return m.emit(table, func(int) types.Value { return value }, emit)
}

// bytesInMemory counts the rows, a group and a place in the order for each, and room for keys and text to grow.
func (m *medians) bytesInMemory(buffer *exec.Buffer) int64 {
	n := buffer.Bytes() + 12*buffer.Rows()
	if len(m.keys) > 0 || m.value.IsText() {
		n *= 2
	}
	return n
}

func (m *medians) divide(ctx context.Context, buffer *exec.Buffer, level int, emit exec.Emit) error {
	smaller := exec.NewPartitions(withSlots(m.env, m.columns), m.columns, level).OnDisk()
	defer smaller.Close()
	err := buffer.Each(ctx, func(batch *vector.Batch) error { return smaller.Append(ctx, 0, 0, batch, batch.Columns[:len(m.keys)]) })
	buffer.Close()
	for i := 0; i < exec.FanOut && err == nil; i++ {
		err = m.reduce(ctx, smaller.Buffers[i], level+1, emit)
	}
	return err
}

func (m *medians) inMemory(ctx context.Context, buffer *exec.Buffer, emit exec.Emit) error {
	table, values := keys.New(m.keys), &vector.Vector{Type: m.value}
	var g grouping
	ids := make([]uint32, 0, buffer.Rows())
	if !m.value.IsText() {
		values.Ints = make([]int64, 0, buffer.Rows())
	}
	err := buffer.Each(ctx, func(batch *vector.Batch) error {
		g.assign(table, batch.Columns[:len(m.keys)], batch.Rows)
		ids = append(ids, g.ids...)
		values.Extend(batch.Columns[len(m.keys)])
		return nil
	})
	if err != nil {
		return err
	}
	return m.emit(table, medianByGroup(values, ids, table.Len()), emit)
}

func (m *medians) emit(table *keys.Table, median func(group int) types.Value, emit exec.Emit) error {
	batch := vector.Batch{Columns: newVectors(len(m.columns))}
	for start := 0; start < table.Len(); start += exec.BatchRows {
		batch.Rows = min(exec.BatchRows, table.Len()-start)
		for c := range m.keys {
			table.Keys(batch.Columns[c], c, start, start+batch.Rows)
		}
		out := batch.Columns[len(m.keys)]
		out.Reset(medianType(m.value), batch.Rows)
		for i := range batch.Rows {
			out.Set(i, median(start+i))
		}
		if err := emit(&batch); err != nil {
			return err
		}
	}
	return nil
}
