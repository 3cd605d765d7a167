package vector

// BatchBytes is about the most that is copied or computed at a time, unless one row has more.
const BatchBytes = 2 << 20

// Slice returns some rows, which share everything with v.
func (v *Vector) Slice(start, end int) Vector {
	s := Vector{
		Type: v.Type, Data: v.Data, Nulls: rangeOf(v.Nulls, start, end),
		Ints: rangeOf(v.Ints, start, end), High: rangeOf(v.High, start, end), Spans: rangeOf(v.Spans, start, end),
	}
	if v.Dictionary != nil {
		s.Dictionary, s.Codes = v.Dictionary, v.Codes[start:end:end]
	}
	return s
}

// rangeOf leaves an absent part of a vector absent.
func rangeOf[T any](part []T, start, end int) []T {
	if len(part) == 0 {
		return nil
	}
	return part[start:end:end]
}

// TextBytes is the length of some rows' text. Rows may share their text, so it can be far more than Data holds.
func (v *Vector) TextBytes(start, end int) (bytes int) {
	for _, span := range rangeOf(v.Spans, start, end) {
		bytes += span.Len()
	}
	return bytes
}

// Slicer makes batches of some rows of others. The zero value is ready for use.
type Slicer struct {
	batch   Batch
	vectors []Vector
}

// Slice returns b or a batch that is valid until the next call. It leaves out any column that is not of b's length.
func (s *Slicer) Slice(b *Batch, start, end int) *Batch {
	if end-start == b.Rows {
		return b
	}
	s.batch.Rows, s.batch.Columns, s.vectors = end-start, Zeroed(s.batch.Columns, len(b.Columns)), Resize(s.vectors, len(b.Columns))
	for i, v := range b.Columns {
		if v != nil && v.Len() == b.Rows {
			s.vectors[i], s.batch.Columns[i] = v.Slice(start, end), &s.vectors[i]
		}
	}
	return &s.batch
}

// Forget lets go of the last batch.
func (s *Slicer) Forget() { clear(s.vectors) }

// Piece is some rows of a batch.
type Piece struct {
	Start, End int
	Text       int // bytes
	Bytes      int // that a copy takes
}

// Fit returns the rows of some vectors from start on, and before end, whose copy takes at most so many
// bytes if each row takes extra more. There is at least one.
func Fit(vectors []*Vector, start, end, extra, most int) Piece {
	rowBytes := extra + 8*len(vectors)
	for p := (Piece{Start: start, End: min(end, start+max(1, most/max(rowBytes, 1)))}); ; {
		p.Text = 0
		for _, v := range vectors {
			p.Text += v.TextBytes(start, p.End)
		}
		rows := p.End - start
		if p.Bytes = p.Text + rows*rowBytes; p.Bytes <= most || rows == 1 {
			return p
		}
		p.End = start + max(1, min(rows*most/p.Bytes, rows*7/8))
	}
}
