package exec

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"example.com/tablefs/format/sorter"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/sqlfilter"
)

// Sort orders its input, and spills what does not fit in memory.
func Sort(env *Env, order Order, input Stream) Stream {
	if Ranks(order) {
		return newTop(env, order, input)
	}
	s := &sortStream{env: env, columns: order.Columns, input: input, top: order.Top, store: env.NewFile()}
	for _, column := range s.columns {
		s.fields = append(s.fields, sortField{expr: column})
	}
	for _, key := range order.Keys {
		if key.NullsFirst {
			s.keys = append(s.keys, sorter.Key{Column: s.field(sortField{key.Expr, true}), Descending: true})
		}
		s.keys = append(s.keys, sorter.Key{Column: s.field(sortField{expr: key.Expr}), Descending: key.Descending})
	}
	return s
}

type sortStream struct {
	env     *Env
	columns []Column
	input   Stream      // nil once it is read
	fields  []sortField // the columns, then the other keys
	keys    []sorter.Key
	top     int64 // as Order's

	store   *scratch.File
	pages   []sortedPage
	rows    int64 // of the pages
	readers []sortReader
}

// sortField is a column of the sorter: an expression, or whether that is null.
type sortField struct {
	expr   sqlfilter.Expr
	isNull bool
}

type sortedPage struct {
	rows    int
	columns []scratch.Block
}

type sortReader struct {
	output  Output
	fetched [][]byte
}

var boolean = types.Of(types.Boolean)

func (s *sortStream) field(f sortField) int {
	if !slices.Contains(s.fields, f) {
		s.fields = append(s.fields, f)
	}
	return slices.Index(s.fields, f)
}

func (s *sortStream) Next(ctx context.Context) (int, error) {
	if s.input == nil {
		return 0, nil
	}
	options := sorter.Options{Keys: s.keys, Memory: s.env.Memory, Scratch: s.env.NewFile}
	options.RunBytes = min(max(s.env.Memory.Limit()/2/runsAtOnce(), leastRunBytes), mostRunBytes)
	for _, f := range s.fields {
		if options.Types = append(options.Types, f.expr.Type()); f.isNull {
			options.Types[len(options.Types)-1] = boolean
		}
	}
	sorting := sorter.New(options)
	defer sorting.Close()
	parts, err := s.keepInput(ctx, sorting)
	if s.closeInput(); err != nil || len(parts) == 0 {
		return 0, err
	}
	defer s.env.Memory.Release(s.setAside(sorting))
	s.readers = make([]sortReader, work.Cores())
	if err = sorting.Sort(ctx, parts, s.storeRun); errors.Is(err, errEnough) {
		err = nil
	}
	return (len(s.pages) + blocksPerPart - 1) / blocksPerPart, err
}

const leastRunBytes, mostRunBytes = 256 << 10, 16 << 20

// runsAtOnce counts the copies of a run that the sorter's workers hold together.
func runsAtOnce() int64 { return 3 * int64(work.Cores()+1) }

// setAside gives the sorter a budget of its own, from what is free now, and returns what it reserved.
// The sorter waits for memory, which on the shared budget this very query may be holding.
func (s *sortStream) setAside(sorting *sorter.Sorter) (reserved int64) {
	for ; ; sorting.RunBytes /= 2 {
		wanted := sorting.RunBytes * runsAtOnce()
		if s.env.Memory.TryReserve(wanted) {
			reserved = wanted
		}
		if reserved > 0 || sorting.RunBytes/2 < leastRunBytes {
			sorting.Memory = memory.NewShare(wanted)
			return reserved
		}
	}
}

type keptPart struct {
	sorter.Part
	number int
}

type sortWorker struct {
	evaluator sqlfilter.Evaluator
	flags     []vector.Vector
	batch     vector.Batch
	kept      []keptPart
}

func (s *sortStream) keepInput(ctx context.Context, sorting *sorter.Sorter) ([]sorter.Part, error) {
	workers := make([]sortWorker, work.Cores())
	err := Drain(ctx, s.input, func(worker, part int, batch *vector.Batch) error {
		w := &workers[worker]
		if err := w.evaluate(s.fields, batch); err != nil {
			return err
		}
		kept, err := sorting.Keep(&w.batch)
		w.kept = append(w.kept, keptPart{kept, part})
		return err
	})
	var kept []keptPart
	for i := range workers {
		kept = append(kept, workers[i].kept...)
	}
	slices.SortStableFunc(kept, func(a, b keptPart) int { return cmp.Compare(a.number, b.number) })
	parts := make([]sorter.Part, len(kept))
	for i := range kept {
		parts[i] = kept[i].Part
	}
	return parts, err
}

func (w *sortWorker) evaluate(fields []sortField, batch *vector.Batch) error {
	w.flags, w.batch.Columns, w.batch.Rows = vector.Resize(w.flags, len(fields)), w.batch.Columns[:0], batch.Rows
	for i, f := range fields {
		v, err := w.evaluator.Eval(f.expr, batch)
		if err != nil {
			return err
		}
		if f.isNull {
			w.flags[i].Fill(boolean, types.Value{}, batch.Rows)
			for row, null := range vector.Bits(v.Nulls) {
				w.flags[i].Ints[row] = int64(null)
			}
			v = &w.flags[i]
		}
		w.batch.Columns = append(w.batch.Columns, v)
	}
	return nil
}

func (s *sortStream) storeRun(run *sorter.Run) (finish func() error, err error) {
	pages := make([]sortedPage, (run.Rows()+BatchRows-1)/BatchRows)
	for p := range pages {
		pages[p] = sortedPage{min(BatchRows, run.Rows()-p*BatchRows), make([]scratch.Block, len(s.columns))}
	}
	rows := int64(run.Rows())
	var taken vector.Vector
	var packed []byte
	compact := make([]vector.Vector, 1)
	for c, column := range s.columns {
		if err := run.Select(c); err != nil {
			return nil, err
		}
		for p, page := range pages {
			run.Take(&taken, p*BatchRows, p*BatchRows+page.rows)
			compact[0].Reset(column.Type(), 0)
			compact[0].Extend(&taken)
			packed = pack(packed[:0], compact)
			if page.columns[c], err = s.store.Put(packed); err != nil {
				return nil, err
			}
		}
	}
	return func() error {
		if s.pages, s.rows = append(s.pages, pages...), s.rows+rows; s.top > 0 && s.rows >= s.top {
			return errEnough
		}
		return nil
	}, nil
}

func (s *sortStream) Read(_ context.Context, worker, part int, emit Emit) error {
	r := &s.readers[worker]
	r.fetched = vector.Resize(r.fetched, len(s.columns))
	for _, page := range s.pages[part*blocksPerPart : min((part+1)*blocksPerPart, len(s.pages))] {
		batch := r.output.Batch(s.env, s.columns, page.rows)
		for c, column := range s.columns {
			data, err := s.store.Get(page.columns[c], &r.fetched[c])
			if err != nil {
				return err
			}
			unpack(batch.Columns[column.Index], column.Type(), data)
		}
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

func (s *sortStream) closeInput() {
	if s.input != nil {
		s.input.Close()
		s.input = nil
	}
}

func (s *sortStream) Close() {
	s.closeInput()
	s.store.Close()
}
