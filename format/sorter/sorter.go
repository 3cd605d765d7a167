package sorter

import (
	"cmp"
	"context"
	"sync/atomic"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/ordered"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/work"
)

// Key is a column to sort by. Nulls come last in either direction, NaN is the greatest number, and -0 equals 0.
type Key struct {
	Column     int
	Descending bool
}

// Options describe a sort.
type Options struct {
	Types  []types.Type // of the columns
	Keys   []Key
	Memory *memory.Share
	// Scratch starts a place for rows that are set aside.
	Scratch func() *scratch.File
	// RunBytes is about how much one worker sorts at a time; 0 derives it from Memory.
	RunBytes int64
}

// Part is some consecutive rows of the input. It may be read several times, but by one goroutine at a time.
type Part interface {
	Rows() int
	// Bytes is about the size of the values, as text or packed.
	Bytes() int64
	// Read appends one column of all the rows.
	Read(column int, to *Column) error
}

// Consumer is given the sorted rows a run at a time. Calls run side by side, each on a core. The functions
// that they return are called one at a time and in order, and may no longer use the run.
type Consumer func(*Run) (finish func() error, err error)

// Sorter sorts parts. It must be closed.
type Sorter struct {
	Options
	dictionaries []dictionary
	spare        atomic.Int64 // bytes left for dictionaries
	kept         *scratch.File
}

const (
	// rowOverhead is what a row takes in the permutation, the radix sort and the column being moved, over workingCopies.
	rowOverhead = 24
	// workingCopies counts a run's input, its output and the slack of growing buffers.
	workingCopies = 3
	// A run has at most about this many rows, so that one column of it fits the processor's cache.
	runRows = 1 << 17
)

// New prepares a sort.
func New(options Options) *Sorter {
	s := &Sorter{Options: options, dictionaries: make([]dictionary, len(options.Types)), kept: options.Scratch()}
	const mostShares, mostBytes = 8, 16 << 20
	share := s.Memory.Limit() / int64(workingCopies*min(work.Cores()+1, mostShares))
	s.RunBytes = cmp.Or(s.RunBytes, max(1, min(share, mostBytes)))
	s.spare.Store(s.RunBytes)
	return s
}

// Close frees the scratch space of kept batches.
func (s *Sorter) Close() { s.kept.Close() }

// Keep copies a batch to memory or to scratch space, for input that cannot be read twice. It is safe for concurrent use.
func (s *Sorter) Keep(batch *vector.Batch) (Part, error) {
	r := s.newRun()
	defer r.release()
	r.keys, r.parts, r.order = nil, append(r.parts, batchPart{batch}), identity(r.order, batch.Rows)
	pieces, err := r.cut([]int{0, batch.Rows}, s.kept)
	if err != nil {
		return nil, err
	}
	return &pieces[0], nil
}

// Sort gives all the rows to consume, in order. The caller must hold neither a core nor a reservation.
func (s *Sorter) Sort(ctx context.Context, parts []Part, consume Consumer) error {
	ctx, hold := work.WithHold(ctx)
	defer hold.Release()
	if err := s.makeRoom(ctx, hold, parts); err != nil {
		return err
	}
	if s.fits(parts) {
		return s.sortEach(ctx, [][]Part{parts}, consume)
	}
	pieces := s.Scratch()
	defer pieces.Close()
	ranges, err := s.divide(ctx, parts, pieces)
	for len(ranges) > 0 && err == nil {
		n := 0
		for n < len(ranges) && s.fits(ranges[n]) {
			n++
		}
		if n == 0 {
			n, err = 1, s.Sort(ctx, ranges[0], consume)
		} else {
			err = s.sortEach(ctx, ranges[:n], consume)
		}
		ranges = ranges[n:]
	}
	return err
}

// SortBatches sorts as many parts at a time as fit a run, and so spills nothing. Each run is in order by itself.
func (s *Sorter) SortBatches(ctx context.Context, parts []Part, consume Consumer) error {
	ctx, hold := work.WithHold(ctx)
	defer hold.Release()
	if err := s.makeRoom(ctx, hold, parts); err != nil {
		return err
	}
	return s.sortEach(ctx, s.group(parts), consume)
}

// makeRoom allows for a row that no run has room for.
func (s *Sorter) makeRoom(ctx context.Context, hold *work.Hold, parts []Part) error {
	var largest int64
	for _, part := range parts {
		if part.Bytes() > int64(part.Rows())*vector.BatchBytes {
			largest = max(largest, part.Bytes())
		}
	}
	if largest == 0 {
		return nil
	}
	return hold.Take(ctx, 2*workingCopies*largest)
}

func (s *Sorter) sortEach(ctx context.Context, groups [][]Part, consume Consumer) error {
	return s.inOrder(ctx, groups, func(_ int, r *Run) (func() error, error) {
		if err := r.sort(); err != nil || r.Rows() == 0 {
			return nil, err
		}
		return consume(r)
	})
}

// inOrder runs a task on each group side by side, and what the tasks return in order.
func (s *Sorter) inOrder(ctx context.Context, groups [][]Part, task func(group int, r *Run) (finish func() error, err error)) error {
	return ordered.Run(ctx, s.Memory, nil, func(ctx context.Context, line *ordered.Line[struct{}]) error {
		for i, parts := range groups {
			bytes := workingCopies * sizeOf(parts...).bytes
			if err := line.Reserve(bytes, work.Cores()); err != nil {
				return err
			}
			var finish func() error
			line.Start(ordered.Task[struct{}]{Reserved: bytes, Compute: func() error {
				return work.Run(ctx, func(context.Context) (err error) {
					r := s.newRun()
					defer r.release()
					if err = r.open(parts); err == nil {
						finish, err = task(i, r)
					}
					return err
				})
			}, Finish: func() error {
				if finish == nil {
					return nil
				}
				return finish()
			}})
		}
		return nil
	})
}

// size is the extent of some parts.
type size struct{ rows, bytes int64 }

func sizeOf(parts ...Part) (total size) {
	for _, part := range parts {
		total.add(part)
	}
	return total
}

func (z *size) add(part Part) {
	z.rows += int64(part.Rows())
	z.bytes += part.Bytes() + rowOverhead*int64(part.Rows())
}

// runs is how many runs of the ideal size that makes.
func (s *Sorter) runs(z size) float64 {
	return max(float64(z.rows)/runRows, float64(z.bytes)/float64(s.RunBytes))
}

// fits allows for the error of sampling.
func (s *Sorter) fits(parts []Part) bool {
	z := sizeOf(parts...)
	return z.rows <= 1 || s.runs(z) <= 1.5
}

// group gathers consecutive parts into runs.
func (s *Sorter) group(parts []Part) (groups [][]Part) {
	var z size
	start := 0
	for i, part := range parts {
		if z.add(part); i > start && s.runs(z) > 1 {
			groups, start, z = append(groups, parts[start:i]), i, sizeOf(part)
		}
	}
	return append(groups, parts[start:])
}

type batchPart struct{ batch *vector.Batch }

func (p batchPart) Rows() int    { return p.batch.Rows }
func (p batchPart) Bytes() int64 { return 0 } // it is never grouped

func (p batchPart) Read(column int, to *Column) error {
	to.Append(p.batch.Columns[column])
	return nil
}
