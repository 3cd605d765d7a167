package scan

import (
	"context"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/sqlfilter"
)

// Cursor works on the parts of a Run. It owns its buffers, so it serves one goroutine.
type Cursor struct {
	run              *Run
	ctx              context.Context // of the present call
	part             *part
	pageBytes        int // of the largest page of each column, in this part
	mostCells, small int
	columns          []columnCursor
	buffers          []format.ReadBuffer // by column
	input            vector.Batch        // the table's columns, filled as needed
	output           vector.Batch
	evaluator        sqlfilter.Evaluator

	scratch    format.Scratch
	candidates candidates
	upcoming   vector.Mask
	matches    vector.Mask
	nulls      vector.Mask
	rows       []uint32
	passed     []uint32
	codes      []int64
	stored     vector.Vector // a column before it is cast
}

// columnCursor is one column of the current part.
type columnCursor struct {
	chunk         *format.ChunkReader // nil until first needed
	read          vector.Mask         // the pages that were read, if the cursor counts them
	tableCodes    []uint32            // for each code of the chunk
	page          *format.Page        // the last that was read
	number, bytes int                 // of that page, and of the largest
}

// Cursor returns a new cursor.
func (r *Run) Cursor() *Cursor { return &Cursor{run: r} }

func (c *Cursor) enter(ctx context.Context, i int) {
	if c.ctx = ctx; c.columns == nil {
		c.mostCells, c.small = sqlfilter.MostCells(), exec.SmallBytes()
		n := len(c.run.plan.source.columns)
		c.columns, c.input.Columns = make([]columnCursor, n), make([]*vector.Vector, n)
		c.buffers = make([]format.ReadBuffer, n)
		c.output.Columns = make([]*vector.Vector, len(c.run.outputs))
	}
	if c.part != &c.run.parts[i] {
		c.part, c.pageBytes = &c.run.parts[i], 0
		clear(c.columns)
	}
}

// Rest lets go of the pages that the cursor last read, which the cache may since have evicted.
func (c *Cursor) Rest() {
	c.shed()
	c.part = nil
	clear(c.columns)
	for _, v := range c.input.Columns {
		if v != nil {
			v.Reset(v.Type, 0)
		}
	}
}

// shed ends the work on a part. It drops the buffers if they have grown large.
func (c *Cursor) shed() {
	if c.ctx != nil && work.Enlarged(c.ctx) {
		*c = Cursor{run: c.run}
	}
}

// Select filters a part.
func (c *Cursor) Select(ctx context.Context, i int) (Selection, error) {
	return c.selectAfter(ctx, i, everything{})
}

// selectAfter is Select among the rows that pass another filter.
func (c *Cursor) selectAfter(ctx context.Context, i int, first filter) (Selection, error) {
	c.enter(ctx, i)
	p, found := c.part, &c.candidates
	kept, err := c.run.pruning.Within(p.Blocklet)
	if err != nil {
		return nil, err
	}
	if c.run.countPart(p, kept.Units.Count()); kept.Units.Empty() {
		return nil, nil
	}
	pageRows := p.File.PageRows()
	found.reset(p.File.Pages(p.Number), vector.MaskWords(pageRows))
	for page := range each(kept.Units) {
		if start, end := max(p.start-page*pageRows, 0), min(p.end-page*pageRows, pageRows); start < end {
			found.pages.Add(page)
			found.in(page).AddRange(start, end)
			if kept.Rows != nil {
				c.matches = vector.Resize(c.matches, found.pageWords)
				for i := range c.matches {
					c.matches[i] = kept.Word(page*pageRows + 64*i)
				}
				found.keep(page, c.matches)
			}
		}
	}
	if err := c.dropHidden(found); err != nil {
		return nil, err
	}
	if err := first.apply(c, found); err != nil {
		return nil, err
	}
	if err := c.run.filter.apply(c, found); err != nil {
		return nil, err
	}
	selection := make(Selection, 0, found.pages.Count())
	for page := range each(found.pages) {
		rows := PageRows{Page: page, Count: found.in(page).Count()}
		if rows.Count < p.File.PageLen(p.Number, page) {
			rows.mask = slices.Clone(found.in(page))
		}
		selection = append(selection, rows)
	}
	return selection, nil
}

// Read passes the outputs for the selected rows of a part to emit, a page or less at a
// time. A batch is valid only during that call.
func (c *Cursor) Read(ctx context.Context, i int, selection Selection, emit func(*vector.Batch) error) error {
	c.enter(ctx, i)
	c.upcoming = vector.Zeroed(c.upcoming, vector.MaskWords(c.part.File.Pages(c.part.Number)))
	for _, rows := range selection {
		c.upcoming.Add(rows.Page)
	}
	c.run.job.Count(selection.Rows())
	compute := func(input *vector.Batch, _ int) (err error) {
		for j, output := range c.run.outputs {
			if c.output.Columns[j], err = c.evaluator.Eval(output, input); err != nil {
				return err
			}
		}
		c.output.Rows = input.Rows
		return emit(&c.output)
	}
	for _, rows := range selection {
		if err := c.decode(c.run.needed, rows, c.upcoming, func() error { return c.evaluator.InPieces(ctx, &c.input, compute) }); err != nil {
			return err
		}
	}
	return nil
}

// decode calls use with some rows of a page in c.input: all, unless there are very many columns.
func (c *Cursor) decode(columns []int, rows PageRows, upcoming vector.Mask, use func() error) error {
	step := max(c.mostCells/max(len(columns), 1), 1)
	const columnBytes = 2 << 10 // for its directory and buffers
	if bytes := (8*min(step, rows.Count) + columnBytes) * len(columns); bytes > c.small {
		if err := work.Enlarge(c.ctx, 3*int64(bytes)); err != nil {
			return err
		}
	}
	for start := 0; start < rows.Count; start += step {
		if err := c.fill(columns, rows.Slice(start, min(start+step, rows.Count)), upcoming); err != nil {
			return err
		}
		if err := use(); err != nil {
			return err
		}
	}
	return nil
}

// listed returns some rows of a page as a list, which is c.rows, or nil if they are the whole page.
func (c *Cursor) listed(rows PageRows) []uint32 {
	switch {
	case rows.Whole():
		return nil
	case rows.mask == nil:
		c.rows = vector.Resize(c.rows, rows.Count)
		for i := range c.rows {
			c.rows[i] = uint32(rows.skip + i)
		}
	default:
		if c.rows = kernel.ListRows(c.rows, rows.mask); rows.divided {
			c.rows = c.rows[:copy(c.rows, c.rows[rows.skip:rows.skip+rows.Count])]
		}
	}
	return c.rows
}

// fill decodes some rows of some columns into c.input, and lists those rows.
func (c *Cursor) fill(columns []int, rows PageRows, upcoming vector.Mask) error {
	listed := c.listed(rows)
	c.input.Rows = rows.Count
	for _, column := range columns {
		if c.input.Columns[column] == nil {
			c.input.Columns[column] = new(vector.Vector)
		}
		dst, wanted := c.input.Columns[column], c.run.plan.source.columns[column].Type
		if id := c.run.plan.source.columns[column].ID; id == types.RowColumn.ID && !c.part.File.Has(id) {
			if err := c.fillOrdinals(dst, rows, listed); err != nil {
				return err
			}
			continue
		}
		if value, ok := c.constant(column); ok {
			dst.Fill(wanted, value, rows.Count)
			continue
		}
		page, err := c.page(column, rows.Page, upcoming)
		if err != nil {
			return err
		}
		if c.columns[column].chunk.Type.StoredAs(wanted) {
			page.Read(dst, listed, &c.scratch)
			dst.Type = wanted
			c.recode(column, dst)
			continue
		}
		page.Read(&c.stored, listed, &c.scratch)
		if err := dst.Cast(&c.stored, wanted); err != nil {
			return err
		}
	}
	return nil
}

// constant returns the value of a column that the part's file does not store.
func (c *Cursor) constant(column int) (types.Value, bool) {
	source := c.run.plan.source
	if id := source.columns[column].ID; c.columns[column].chunk == nil && !c.part.File.HasValuesOf(source.columns[column]) {
		return source.absent(c.part.Segment, id), true
	}
	return types.Value{}, false
}

func (c *Cursor) chunk(column int) (chunk *format.ChunkReader, err error) {
	if c.columns[column].chunk == nil {
		c.columns[column].chunk, err = c.part.File.ChunkOf(c.part.Number, c.run.plan.source.columns[column])
	}
	return c.columns[column].chunk, err
}

// page returns a page that is valid until the next one of its column.
func (c *Cursor) page(column, page int, upcoming vector.Mask) (*format.Page, error) {
	chunk, err := c.chunk(column)
	if err != nil {
		return nil, err
	}
	own := &c.columns[column]
	if own.page != nil && own.number == page {
		return own.page, nil
	}
	if c.run.countPages {
		c.noteRead(column, page)
	}
	if bytes := chunk.PageBytes(page); bytes > own.bytes {
		if c.pageBytes, own.bytes = c.pageBytes+bytes-own.bytes, bytes; c.pageBytes > c.small {
			if err := c.enlarge(page); err != nil {
				return nil, err
			}
		}
	}
	own.number = page
	own.page, err = chunk.Borrow(page, upcoming, c.run.reader, &c.buffers[column], &c.scratch)
	return own.page, err
}

// Held is about the memory of the pages that the cursor last read.
func (c *Cursor) Held() int { return 2 * c.pageBytes }

// enlarge rounds up, for the pages that are yet to be read.
func (c *Cursor) enlarge(page int) error {
	if c.pageBytes > limits.Pages.Bytes() {
		return fault.TooLarge.Errorf("%s has rows whose pages are over %v; raise that, or select fewer columns", c.run.plan.source.name, limits.Pages)
	}
	return work.Enlarge(c.ctx, exec.RoomFor((c.pageBytes/c.small+1)*c.small, c.part.File.PageLen(c.part.Number, page)))
}
