package scan

import (
	"context"
	"fmt"
	"sync"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// tally counts what a query touches. A page is some 2,048 rows of one column.
type tally struct {
	blocklets, pages, rows int64
}

// Explain runs the filters, and describes the pipeline and how much it reads.
func (p *Pipeline) Explain(ctx context.Context) ([]string, error) {
	r, err := p.Open(ctx)
	if err != nil {
		return nil, err
	}
	read, err := r.count(ctx)
	if err != nil {
		return nil, err
	}
	report, err := r.report(read, "rows returned")
	return append(append(p.describe(), ""), report...), err
}

// report sets what a run has read against the whole table.
func (r *Run) report(read tally, rowsLabel string) ([]string, error) {
	columns := int64(len(r.plan.storedColumns()))
	whole, err := r.plan.source.size()
	if err != nil {
		return nil, err
	}
	skips, err := r.skips(whole, columns)
	return append(skips,
		fmt.Sprintf("pages read: %d of %d", read.pages, whole.pages*columns),
		fmt.Sprintf("%s: %d of %d", rowsLabel, read.rows, whole.rows),
	), err
}

func (p *Pipeline) describe() []string {
	lines := []string{fmt.Sprintf("scan %s, version %d", p.source.name, p.source.Identity().Version)}
	for _, s := range p.stages {
		for _, filter := range s.filters {
			lines = append(lines, "filter "+filter.String())
		}
		if s.offset > 0 {
			lines = append(lines, fmt.Sprintf("offset %d", s.offset))
		}
		if s.limit != noLimit {
			lines = append(lines, fmt.Sprintf("limit %d", s.limit))
		}
	}
	lines = append(lines, "select "+plan.Spell(p.outputs, ", "))
	for i, line := range lines {
		lines[i] = fault.OneLine(line)
	}
	return lines
}

// storedColumns lists the table's own columns that the query uses.
func (p *Pipeline) storedColumns() (stored []int) {
	for _, column := range sqlfilter.Columns(p.exprs()...) {
		if !p.source.columns[column].Hidden() {
			stored = append(stored, column)
		}
	}
	return stored
}

// size counts the whole table, with the pages of a single column.
func (s *source) size() (whole tally, err error) {
	whole.rows = s.Rows()
	for segment := range s.index.Segments() {
		files, err := s.index.Files(segment)
		if err != nil {
			return whole, err
		}
		for _, file := range files {
			whole.blocklets += int64(file.Blocklets())
			for b := range file.Blocklets() {
				whole.pages += int64(file.Pages(b))
			}
		}
	}
	return whole, nil
}

func (r *Run) count(ctx context.Context) (read tally, err error) {
	var mu sync.Mutex
	r.countPages = true
	cursors := r.Cursors()
	err = work.EachLong(ctx, len(r.parts), func(ctx context.Context, worker, i int) error {
		c := cursors[worker]
		defer c.shed()
		selection, err := c.Select(ctx, i)
		mu.Lock()
		defer mu.Unlock()
		read.pages += int64(c.pagesRead(selection))
		read.rows += int64(selection.Rows())
		return err
	})
	return read, err
}

// pagesRead counts the pages that the filter read and those that the outputs would.
func (c *Cursor) pagesRead(selection Selection) (n int) {
	for _, column := range c.run.needed {
		if _, absent := c.constant(column); !absent {
			for _, rows := range selection {
				c.noteRead(column, rows.Page)
			}
		}
	}
	for _, column := range c.columns {
		n += column.read.Count()
	}
	return n
}

func (c *Cursor) noteRead(column, page int) {
	if c.columns[column].read == nil {
		c.columns[column].read = make(vector.Mask, vector.MaskWords(c.part.File.Pages(c.part.Number)))
	}
	c.columns[column].read.Add(page)
}
