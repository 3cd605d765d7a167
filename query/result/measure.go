package result

import (
	"bytes"
	"context"

	"example.com/tablefs/format/render"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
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
	err := work.Each(ctx, len(sizes), func(_, i int) (err error) {
		sizes[i], err = f.measureSection(first + i)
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
		f.ahead.dropAll(f.budget)
	}
	err := f.run.Extend(ctx, soon)
	for i, more := 0, make([]section, f.run.Parts()-len(f.sections)); i < len(more); i++ {
		f.sections = append(f.sections, &more[i])
	}
	return err
}

func (f *printedFile) measureSection(i int) (int64, error) {
	if f.style.IsCSV() {
		if m, ok, err := f.run.MeasurePart(i); ok || err != nil {
			return f.width(m), err
		}
	}
	l, err := f.layOut(i)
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
	err = work.Each(ctx, 1, func(_, _ int) (err error) {
		l, err = f.layOut(i)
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

func (f *printedFile) layOut(i int) (*layout, error) {
	w := f.workers.get(f.run, f.style)
	defer f.workers.put(w)
	selection, err := w.cursor.Select(i)
	if err != nil {
		return nil, err
	}
	l := new(layout)
	if rows := selection.Rows(); rows > 0 && rows <= sparseRows && f.keptText.Load() < keptBytes {
		w.text, err = w.print(w.text[:0], i, selection)
		l.text, l.size = bytes.Clone(w.text), int64(len(w.text))
		f.keptText.Add(l.size)
	} else {
		err = f.divide(l, w, i, selection)
	}
	if err != nil || l.size == 0 {
		return l, err
	}
	return f.sections[i].layout.Put(f.budget.Cache(), l, int64(len(l.text)+selection.Bytes())), nil
}

func (f *printedFile) divide(l *layout, w *worker, i int, selection scan.Selection) error {
	widths, err := f.pageWidths(w, i, selection)
	first, start, enough := 0, int64(0), min(pieceBytes, f.budget.Output.Limit()/piecesInBudget)
	for page, width := range widths {
		if l.size += width; l.size-start >= enough || page+1 == len(widths) {
			l.pieces = append(l.pieces, piece{start, l.size, selection[first : page+1]})
			first, start = page+1, l.size
		}
	}
	return err
}

// pageWidths takes what widths it can from the data file, and reads the other pages.
func (f *printedFile) pageWidths(w *worker, i int, selection scan.Selection) ([]int64, error) {
	widths := make([]int64, len(selection))
	var unknown scan.Selection
	var places []int
	for page, rows := range selection {
		if f.style.IsCSV() {
			m, ok, err := w.cursor.MeasurePage(i, rows)
			if err != nil {
				return nil, err
			}
			if widths[page] = f.width(m); ok {
				continue
			}
		}
		unknown, places = append(unknown, rows), append(places, page)
	}
	return widths, w.cursor.Read(i, unknown, func(batch *vector.Batch) error {
		widths[places[0]], places = int64(w.ruler.Batch(batch)), places[1:]
		return w.ruler.Err()
	})
}
