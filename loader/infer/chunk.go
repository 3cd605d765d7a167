package infer

import (
	"slices"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Chunk converts a run of one column's pages to a single type, using the best
// reading known at its first page. One goroutine uses it at a time.
type Chunk struct {
	column *column
	rules  *rules

	reading Reading
	started bool
	stale   bool // some page did not fit the reading
	filled  bool // some cell was not empty
	strings bool // see SawStrings
}

// Chunk starts a run of pages of the given column.
func (f *File) Chunk(column int) Chunk { return Chunk{column: &f.columns[column], rules: f.rules} }

// Page records what a page of cells shows and converts it into dst, which
// borrows from cells if it is text. An empty cell is null. firstRow is the
// position of the first cell, in any numbering that rises through the file.
//
// Every page of the file must come here exactly once. After a result of false
// the chunk's vectors are useless, but its remaining pages are still needed.
func (c *Chunk) Page(dst, cells *vector.Vector, firstRow int64) (ok bool) {
	best := c.column.guess(c.rules)
	shaped := c.showsShape(cells)
	if shaped && (!best.settled || c.column.Type.IsNested()) {
		c.column.addShape(shapeOf(c.rules, cells, firstRow))
		best = c.column.guess(c.rules)
	}
	if !c.started || c.stale {
		c.reading = best.reading
	}
	var fits bool
	if shaped {
		fits = !c.stale && len(c.reading.Convert(dst, cells, nil)) == 0
	} else {
		fits = c.observe(dst, cells, firstRow, &best)
	}
	if !c.started && !fits {
		// Nothing has been handed out yet, so the chunk can still change its mind.
		c.reading = c.column.guess(c.rules).reading
		fits = len(c.reading.Convert(dst, cells, nil)) == 0
	}
	c.started = true
	c.stale = c.stale || !fits || c.reading.notNull && slices.Contains(dst.Nulls, true)
	c.filled = c.filled || c.strings || slices.ContainsFunc(cells.Spans, func(s vector.Span) bool { return s.Len() > 0 })
	return !c.stale
}

// Matches reports whether the chunk's vectors hold what the final reading would
// give. Their type may still differ in a DECIMAL's precision, or be Null.
func (c *Chunk) Matches(final Reading) bool {
	return !c.stale && (c.reading == final.roomy() || !c.filled && c.reading.typ.Kind == types.Null)
}

// observe converts a page, adds its evidence to the column, and reports whether
// every cell fitted.
func (c *Chunk) observe(dst, cells *vector.Vector, firstRow int64, best *guess) bool {
	if !c.reading.typ.IsText() {
		if best.settled {
			return false
		}
		return c.column.scan(&c.reading, dst, cells, firstRow, best.known, c.strings)
	}
	if !best.settled {
		c.column.scan(&best.almost, dst, cells, firstRow, best.known, c.strings)
	}
	return len(c.reading.Convert(dst, cells, nil)) == 0
}

// guess is what a column's evidence suggests so far.
type guess struct {
	reading Reading
	almost  Reading // never text; see verdict
	settled bool    // as text, whatever else comes
	known   known
}

// known is the evidence that spares the kernels a closer look at some numbers.
type known struct {
	fidelity cell.Fidelity
	measured bool // the column is a DOUBLE or has decimals, so an exponent is no surprise
}

func (c *column) guess(r *rules) guess {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := judge(c, &c.evidence, context{rules: r})
	g := guess{
		reading: v.reading.roomy(),
		almost:  v.almost.roomy(),
		settled: c.Type.IsText() && !awaitsWords(&c.Column) || c.evidence.has(plainText) && (c.Type.IsText() || c.Type.Kind == types.Null),
		known:   known{c.evidence.fidelity, c.Type.Kind == types.Double || c.evidence.sizes[v.reading.mark].scale.most > 0},
	}
	if !g.reading.typ.IsText() {
		g.almost = g.reading
	}
	g.almost.rules = r
	return g
}

// cellsBeforeGuess is how many cells of a column with no type yet go through the general parser.
const cellsBeforeGuess = 8

func (c *column) scan(r *Reading, dst, cells *vector.Vector, firstRow int64, known known, strings bool) (fits bool) {
	page := evidence{fidelity: known.fidelity}
	var one cell.Cell
	fits = true
	var s scanner
	s.start(r, dst, cells, &c.sizes[r.mark])
	s.numbers.mixed.tolerate(known)
	left, nullWords, empty := 0, 0, 0
	for i := s.run(0); i < cells.Len(); i = s.run(i + 1) {
		r.rules.Parse(&one, cells.Bytes(i))
		page.add(&one, firstRow+int64(i), c.Unit, r.rules)
		fits = r.store(dst, i, &one) && fits
		left++
		if one.Look == cell.NullWord {
			nullWords++
		}
		if left == cellsBeforeGuess && !fits && r.typ.Kind == types.Null {
			// The vector is lost already, but a kernel still gathers the evidence far sooner.
			if guess := judge(c, &page, context{rules: r.rules}).reading.roomy(); guess.typ.IsNumber() || guess.typ.IsTime() {
				r, empty = &guess, s.empty
				s.start(r, dst, cells, &c.sizes[r.mark])
			}
		}
		known.fidelity = page.fidelity
		s.numbers.mixed.tolerate(known)
	}
	scanned := int64(cells.Len() - left - max(empty, s.empty))
	page.values += scanned
	switch {
	case r.typ.IsTime():
		page.moments += scanned
	case r.typ.Kind == types.Boolean:
		page.booleans += scanned
	default:
		page.numbers += scanned
	}
	if r.rules.Literal || strings {
		page.judgeLiteral(cells, strings, nullWords)
	}
	if r.rules.Delimiter == ',' && page.marks.only[1].seen() {
		page.countCommas(cells)
	}
	page.judgePage()

	c.mu.Lock()
	defer c.mu.Unlock()
	c.evidence.merge(&page)
	return fits
}

// SawStrings says that the next page holds a cell which its file marks as a string.
func (c *Chunk) SawStrings() { c.strings = true }

// judgeLiteral applies what a file's own marks say of a page: a number is no
// code, and a string is text, even if it is blank, unless it is a date or a time.
func (e *evidence) judgeLiteral(cells *vector.Vector, strings bool, nullWords int) {
	e.set(sureNumbers, !strings && e.numbers > 0)
	e.set(plainText, strings && int(e.moments)+nullWords < cells.Len()-cells.CountNulls())
}
