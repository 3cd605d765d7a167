package result

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"example.com/tablefs/format/render"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/scan"
)

const (
	// pieceBytes is about how much text is printed at a time. Every reader holds a piece, so a small budget makes them smaller.
	pieceBytes, piecesInBudget = 512 << 10, 256
	// Finding a few scattered rows costs more than printing them, so such a
	// section is printed when it is measured, until the file holds keptBytes of them.
	sparseRows = 2048
	keptBytes  = 16 << 20
)

// section is the text of one part of the query.
type section struct {
	end    int64 // in the file
	layout memory.Slot[layout]
}

// layout divides a section into pieces. It lives in the cache, since it can be worked out again.
type layout struct {
	pieces []piece
	text   []byte // instead of pieces, for a sparse section
	size   int64
}

type piece struct {
	start, end int64 // in the section
	rows       scan.Selection
}

// measure finds the ends of the next wave of sections, a full one if the caller wants them all.
func (f *printedFile) measure(ctx context.Context, toTheEnd bool) error {
	if f.measured == len(f.sections) {
		if err := f.extend(ctx, !toTheEnd); err != nil {
			return err
		}
	}
	first, left := f.measured, len(f.sections)-f.measured
	wave := exec.NextWave(first)
	if toTheEnd {
		wave = exec.NextWave(len(f.sections)) * 4
	}
	sizes := make([]int64, min(wave, left))
	err := work.EachLong(ctx, len(sizes), func(ctx context.Context, _, i int) (err error) {
		sizes[i], err = f.measureSection(ctx, first+i)
		return err
	})
	if err != nil {
		return err
	}
	for i, size := range sizes {
		f.sections[first+i].end = f.start(first+i) + size
	}
	if f.measured += len(sizes); f.measured == len(f.sections) && !f.run.Growing() {
		f.size.Store(f.rowsEnd() + int64(len(f.style.Footer)))
	}
	return nil
}

// extend gives a section to each part of the run, once that has more of them or all.
func (f *printedFile) extend(ctx context.Context, soon bool) error {
	if f.run.Growing() {
		f.ahead.dropAll()
	}
	err := f.run.Extend(ctx, soon)
	for i, more := 0, make([]section, f.run.Parts()-len(f.sections)); i < len(more); i++ {
		f.sections = append(f.sections, &more[i])
	}
	return err
}

func (f *printedFile) measureSection(ctx context.Context, i int) (int64, error) {
	if f.style.IsCSV() {
		if m, ok, err := f.run.MeasurePart(i); ok || err != nil {
			return f.width(m), err
		}
	}
	l, err := f.layOut(ctx, i)
	if err != nil {
		return 0, err
	}
	return l.size, nil
}

func (f *printedFile) width(m scan.Measure) int64 {
	return m.Width + int64(render.FrameWidth(m.Rows, f.run.Outputs(), m.FirstNulls))
}

// layoutOf returns the layout of a measured section.
func (f *printedFile) layoutOf(ctx context.Context, i int) (l *layout, err error) {
	if l = f.sections[i].layout.Get(); l != nil {
		return l, nil
	}
	if l = f.ahead.layoutOf(i); l != nil {
		return l, nil
	}
	err = work.EachLong(ctx, 1, func(ctx context.Context, _, _ int) (err error) {
		l, err = f.layOut(ctx, i)
		return err
	})
	if err == nil && l.size != f.sections[i].end-f.start(i) {
		return nil, wrongSize(l.size, f.sections[i].end-f.start(i))
	}
	return l, err
}

func wrongSize(found, measured int64) error {
	return fault.Internal.Errorf("rows measured as %d bytes came to %d; run tablefs check on the store", measured, found)
}

func (f *printedFile) layOut(ctx context.Context, i int) (*layout, error) {
	w := f.workers.get(ctx, f.run, f.style)
	defer f.workers.put(ctx, w)
	selection, err := w.cursor.Select(ctx, i)
	if err != nil {
		return nil, err
	}
	l, rows := new(layout), selection.Rows()
	if err = errLong; rows > 0 && rows <= sparseRows && f.keptText.Load() < keptBytes && !f.hasLongRows.Load() {
		if w.text, err = w.print(ctx, w.text[:0], i, selection, vector.BatchBytes); err == nil {
			l.text, l.size = bytes.Clone(w.text), int64(len(w.text))
			f.keptText.Add(l.size)
		}
		f.hasLongRows.Store(errors.Is(err, errLong))
	}
	if errors.Is(err, errLong) {
		selection, err = f.divide(ctx, l, w, i, selection)
	}
	if err != nil || l.size == 0 {
		return l, err
	}
	return f.sections[i].layout.Put(f.budget.Cache(), l, int64(len(l.text)+selection.Bytes())), nil
}

// divide makes the pieces of a layout, and returns their rows.
func (f *printedFile) divide(ctx context.Context, l *layout, w *worker, i int, selection scan.Selection) (scan.Selection, error) {
	pages, err := f.measurePages(ctx, w, i, selection)
	spans := slices.Concat(pages...)
	rows := make(scan.Selection, len(spans))
	first, start, enough := 0, int64(0), min(pieceBytes, f.budget.Output.Limit()/piecesInBudget)
	for n, span := range spans {
		rows[n] = span.PageRows
		if l.size += span.width; l.size-start >= enough || n+1 == len(spans) {
			l.pieces = append(l.pieces, piece{start, l.size, rows[first : n+1]})
			first, start = n+1, l.size
		}
	}
	return rows, err
}

// span is rows of one page that are printed together: all that are selected, unless they are long.
type span struct {
	scan.PageRows
	width int64
}

// measurePages takes what widths it can from the data file, and reads the other pages.
func (f *printedFile) measurePages(ctx context.Context, w *worker, i int, selection scan.Selection) ([][]span, error) {
	// Each span of a page reads the page again, so they are as long as the memory allows.
	longest := int64(limits.Row.Bytes() / 3)
	pages, firsts := make([][]span, len(selection)), make([]span, len(selection))
	var unknown scan.Selection
	var places []int
	for page, rows := range selection {
		if pages[page] = firsts[page : page : page+1]; f.style.IsCSV() {
			m, ok, err := w.cursor.MeasurePage(ctx, i, rows)
			if err != nil {
				return nil, err
			}
			if width := f.width(m); ok && (width <= 3*longest || rows.Count == 1) {
				pages[page] = append(pages[page], span{rows, width})
				continue
			}
		}
		unknown, places = append(unknown, rows), append(places, page)
	}
	done := 0 // rows of the page
	return pages, w.read(ctx, i, unknown, func(batch *vector.Batch) error {
		spans, rows, start, width := pages[places[0]], selection[places[0]], done, int64(w.ruler.Batch(batch))
		if last := len(spans) - 1; last >= 0 && spans[last].width+width <= longest {
			spans, start, width = spans[:last], start-spans[last].Count, width+spans[last].width
		}
		done += batch.Rows
		if pages[places[0]] = append(spans, span{rows.Slice(start, done), width}); done == rows.Count {
			places, done = places[1:], 0
		}
		return w.ruler.Err()
	})
}
