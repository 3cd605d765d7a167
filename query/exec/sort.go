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
	rows, bytes int
	blocks      []scratch.Block // each of whole columns
}

type sortReader struct {
	output  Output
	fetched [][]byte
}

var boolean = types.Of(types.Boolean)

func (s *sortStream) field(f sortField) int {
	if i := slices.Index(s.fields, f); i >= 0 {
		return i
	}
	s.fields = append(s.fields, f)
	return len(s.fields) - 1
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

// leastBlockBytes keeps the list of the blocks of a wide table short.
const leastBlockBytes = 16 << 10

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
	keys      []*vector.Vector
	pieces    Pieces
}

func (s *sortStream) keepInput(ctx context.Context, sorting *sorter.Sorter) ([]sorter.Part, error) {
	workers, keptBy := make([]sortWorker, work.Cores()), make([][]keptPart, work.Cores())
	err := Drain(ctx, s.input, func(ctx context.Context, worker, part int, batch *vector.Batch) error {
		w := &workers[worker]
		defer work.Shed(ctx, w)
		return w.evaluator.InPieces(ctx, batch, func(batch *vector.Batch, _ int) error {
			if err := w.evaluate(s.fields, s.keys, batch); err != nil {
				return err
			}
			return w.pieces.Each(ctx, &w.batch, func(piece *vector.Batch) error {
				kept, err := sorting.Keep(piece)
				keptBy[worker] = append(keptBy[worker], keptPart{kept, part})
				return err
			})
		})
	})
	kept := slices.Concat(keptBy...)
	slices.SortStableFunc(kept, func(a, b keptPart) int { return cmp.Compare(a.number, b.number) })
	parts := make([]sorter.Part, len(kept))
	for i := range kept {
		parts[i] = kept[i].Part
	}
	return parts, err
}

func (w *sortWorker) evaluate(fields []sortField, keys []sorter.Key, batch *vector.Batch) error {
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
	w.keys = w.keys[:0]
	for _, key := range keys {
		w.keys = append(w.keys, w.batch.Columns[key.Column])
	}
	return CheckKeys(w.keys, batch.Rows)
}

func (s *sortStream) storeRun(run *sorter.Run) (finish func() error, err error) {
	pageRows := min(BatchRows, max(1, int(int64(run.Rows())*vector.BatchBytes/(run.Bytes()+8*int64(run.Rows()*len(s.columns))))))
	pages := make([]sortedPage, (run.Rows()+pageRows-1)/pageRows)
	for p := range pages {
		pages[p].rows = min(pageRows, run.Rows()-p*pageRows)
	}
	rows, packed := int64(run.Rows()), make([][]byte, len(pages))
	var (
		taken, compact vector.Vector
		spare          []byte
	)
	for c := range s.columns {
		if err := run.Select(c); err != nil {
			return nil, err
		}
		for p := range pages {
			page := &pages[p]
			run.Take(&taken, p*pageRows, p*pageRows+page.rows)
			if packed[p] == nil {
				packed[p], spare = spare[:0], nil
			}
			if packed[p] = packCopy(packed[p], &taken, &compact); len(packed[p]) < leastBlockBytes && c+1 < len(s.columns) {
				continue
			}
			block, err := s.store.Put(packed[p])
			if err != nil {
				return nil, err
			}
			page.blocks, page.bytes, spare, packed[p] = append(page.blocks, block), page.bytes+block.Size(), packed[p], nil
		}
	}
	return func() error {
		if s.pages, s.rows = append(s.pages, pages...), s.rows+rows; s.top > 0 && s.rows >= s.top {
			return errEnough
		}
		return nil
	}, nil
}

func (s *sortStream) Read(ctx context.Context, worker, part int, emit Emit) error {
	r := &s.readers[worker]
	defer work.Shed(ctx, r)
	for _, page := range s.pages[part*blocksPerPart : min((part+1)*blocksPerPart, len(s.pages))] {
		if err := makeRoom(ctx, page.bytes); err != nil {
			return err
		}
		batch := r.output.Batch(s.env, s.columns, page.rows)
		columns := s.columns
		r.fetched = vector.Resize(r.fetched, len(page.blocks))
		for i, block := range page.blocks {
			data, err := s.store.Get(block, &r.fetched[i])
			if err != nil {
				return err
			}
			for ; len(data) > 0; columns = columns[1:] {
				data = unpack(batch.Columns[columns[0].Index], columns[0].Type(), data)
			}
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
