package exec

import (
	"context"
	"errors"
	"math"
	"slices"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
)

// NextWave is how many parts to work on at once after a number of them are
// done. It starts at one, for readers that stop early, and grows to keep the cores busy.
func NextWave(done int) int { return min(max(done, 1), 16*work.Cores()) }

// Limit returns a window of its input's rows. It reads a wave of parts at a
// time, and no more of them than it needs. A row past the window cannot fail it.
func Limit(env *Env, columns []Column, offset, rows int64, input Stream) Stream {
	return &limit{env: env, columns: columns, input: input, offset: offset, left: rows}
}

type limit struct {
	env          *Env
	columns      []Column
	input        Stream
	offset, left int64

	next, parts int // of the input's phase
	done        int // parts of all phases
	wave        *Buffer
	output      Stream
}

var errEnough = errors.New("the limit is reached")

func (l *limit) Next(ctx context.Context) (parts int, err error) {
	for parts == 0 && err == nil && l.left > 0 {
		if l.next == l.parts {
			l.next = 0
			if l.parts, err = l.input.Next(ctx); l.parts == 0 || err != nil {
				return 0, err
			}
		}
		if err = l.readWave(ctx); err == nil {
			l.output = l.wave.Stream()
			parts, err = l.output.Next(ctx)
		}
	}
	return parts, err
}

func (l *limit) readWave(ctx context.Context) error {
	l.dropWave()
	l.wave = NewBuffer(l.env, l.columns)
	n, needed := min(NextWave(l.done), l.parts-l.next), l.offset+min(l.left, math.MaxInt64-l.offset)
	complete := make([]bool, n)
	failure := work.EachLong(ctx, n, func(ctx context.Context, worker, i int) error {
		var rows int64
		err := l.input.Read(ctx, worker, l.next+i, func(batch *vector.Batch) error {
			err := l.wave.Append(ctx, worker, i, batch)
			if rows += int64(batch.Rows); err == nil && rows >= needed {
				return errEnough
			}
			return err
		})
		complete[i] = err == nil
		return err
	})
	l.next, l.done = l.next+n, l.done+n
	if err := l.wave.finish(); err != nil {
		return err
	}
	if last := slices.Index(complete, false); last >= 0 {
		l.wave.blocks = slices.DeleteFunc(l.wave.blocks, func(b block) bool { return b.part > last })
	}
	if l.narrow(); l.left > 0 {
		return failure
	}
	return nil
}

func (l *limit) narrow() {
	kept := l.wave.blocks[:0]
	for _, b := range l.wave.blocks {
		skipped := min(l.offset, int64(b.rows))
		taken := min(l.left, int64(b.rows)-skipped)
		if l.offset, l.left = l.offset-skipped, l.left-taken; taken > 0 {
			b.narrowed, b.skip, b.rows = int(taken) < b.rows, int(skipped), int(taken)
			kept = append(kept, b)
		}
	}
	l.wave.blocks = kept
}

func (l *limit) Read(ctx context.Context, worker, part int, emit Emit) error {
	return l.output.Read(ctx, worker, part, emit)
}

func (l *limit) dropWave() {
	if l.wave != nil {
		l.wave.Close()
	}
}

func (l *limit) Close() {
	l.dropWave()
	l.input.Close()
}
