package scan

import (
	"context"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
)

// scanStream is a table's rows, a blocklet to a part.
type scanStream struct {
	*Scanner
	node     *plan.Scan
	pipeline *Pipeline
	cursors  []*Cursor
	batches  []vector.Batch
	reads    *reads
}

// Stream returns the rows of a scan.
func (sc *Scanner) Stream(n *plan.Scan) exec.Stream {
	if p := sc.Pipeline(n, plan.AsExprs(n.Read)); p != nil {
		return &scanStream{Scanner: sc, node: n, pipeline: p}
	}
	return sc.unpaged(n)
}

func (s *scanStream) Next(ctx context.Context) (int, error) {
	if s.cursors != nil {
		return 0, nil
	}
	run, err := s.pipeline.Open(ctx)
	if err != nil {
		return 0, err
	}
	if err := run.findDictionaries(); err != nil {
		return 0, err
	}
	s.reads = s.Trace.watch(run)
	s.cursors = run.Cursors()
	s.batches = make([]vector.Batch, len(s.cursors))
	return run.Parts(), nil
}

func (s *scanStream) Read(ctx context.Context, worker, part int, emit exec.Emit) error {
	cursor, batch := s.cursors[worker], &s.batches[worker]
	defer cursor.shed()
	defer work.Shed(ctx, batch)
	selection, err := cursor.Select(ctx, part)
	defer s.reads.add(cursor, part, selection.Rows())
	if err != nil {
		return err
	}
	if batch.Columns == nil {
		batch.Columns = make([]*vector.Vector, s.Env.Slots)
	}
	return cursor.Read(ctx, part, selection, func(read *vector.Batch) error {
		if err := work.Yield(ctx); err != nil {
			return err
		}
		for i, column := range s.node.Read {
			batch.Columns[column.Index] = read.Columns[i]
		}
		batch.Rows = read.Rows
		return emit(batch)
	})
}

func (s *scanStream) Close() { clear(s.cursors) }

// findDictionaries makes the run give text the codes of the table-wide dictionary, where there
// is one. Work that is done once per entry is then done once per query, not once per blocklet.
func (r *Run) findDictionaries() (err error) {
	source := r.plan.source
	r.dictionaries = make([]*index.Dictionary, len(source.columns))
	for _, column := range r.needed {
		if r.dictionaries[column], err = source.index.Dictionary(source.columns[column]); err != nil {
			return err
		}
	}
	return nil
}

// recode moves a vector from its blocklet's dictionary to the table's.
func (c *Cursor) recode(column int, v *vector.Vector) {
	if c.run.dictionaries == nil || c.run.dictionaries[column] == nil || v.Dictionary == nil {
		return
	}
	table, own := c.run.dictionaries[column], &c.columns[column]
	if own.tableCodes == nil {
		own.tableCodes = table.Codes(nil, c.part.Blocklet)
	}
	v.Dictionary, v.Data = table.Entries, table.Entries.Data
	for i := range v.Spans {
		code := own.tableCodes[v.Codes[i]]
		v.Codes[i], v.Spans[i] = int64(code), table.Entries.Spans[code]
	}
}
