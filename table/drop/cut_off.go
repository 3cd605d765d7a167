package drop

import (
	"bytes"
	"context"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// ending says how an uncompressed file of lines ends. Both are false for any other.
func (in *input) ending() (midLine, lineEnd bool) {
	var last [1]byte
	ends := rowEnds(in.name)
	if ends == "" || in.result.Bytes == 0 {
		return false, false
	}
	n, _ := in.source.ReadAt(last[:], in.result.Bytes-1) // the load has just read it
	lineEnd = strings.IndexByte(ends, last[0]) >= 0
	return n == 1 && !lineEnd, n == 1 && lineEnd
}

// isCutOff reports whether the file is rows of the load and then the start of another.
func (c *comparison) isCutOff(ctx context.Context, byChance bool) (bool, error) {
	o, sampled := c.overlap, min(c.earlier.rows, c.later.rows) >= sampledRows
	switch {
	case !c.endsMidLine || len(c.columns) == 0 || o.lacking() > 1 || o.lacking() == 0 && !sampled:
		return false, nil
	case (o.shared == 0 || byChance) && (!c.latest || !c.endedLine):
		return false, nil // a sender who never ends the last line may well send 12 and then 1
	}
	s := sampler{columns: c.columns}
	last, err := c.lastRow(ctx, &s)
	if err != nil {
		return false, err
	}
	cells := map[types.ColumnID][]byte{}
	s.mix = func(_ []uint64, values *vector.Vector, column types.ColumnID) {
		cells[column] = types.AppendText(nil, values.Type, values.Value(0))
	}
	if _, err := s.pick(c.later.files, []int64{last}); err != nil {
		return false, err
	}
	var text []byte
	s.mix = func(distances []uint64, values *vector.Vector, column types.ColumnID) {
		cell := cells[column]
		start, whole := withoutPadding(cell, values.Type), c.whole.Find(column) >= 0
		for i := range values.Len() {
			switch text = types.AppendText(text[:0], values.Type, values.Value(i)); {
			case bytes.Equal(text, cell):
			case !whole && bytes.HasPrefix(text, start):
				distances[i]++
			default:
				distances[i] += 2
			}
		}
	}
	var seen [3]bool // an equal row, one whose last cell goes on, and any other
	err = c.earlier.each(ctx, &s, func(distance uint64) { seen[min(distance, 2)] = true })
	return seen[1] && !seen[0], err
}

// lastRow finds the file's last row. A sorted table has moved it, so there it is taken to be the one that the load lacks.
func (c *comparison) lastRow(ctx context.Context, s *sampler) (last int64, err error) {
	if last = c.later.rows - 1; !c.sorted {
		return last, nil
	}
	var row int64
	err = c.later.each(ctx, s, func(hash uint64) {
		if hash == c.overlap.odd {
			last = row
		}
		row++
	})
	return last, err
}

// withoutPadding drops the zeros that printing may have added to what a file held of a value.
func withoutPadding(cell []byte, t types.Type) []byte {
	switch {
	case t.IsTime():
		return bytes.TrimRight(cell, "0:.+Z ")
	case !t.IsText() && bytes.Contains(cell, []byte(".")):
		return bytes.TrimSuffix(bytes.TrimRight(cell, "0"), []byte("."))
	}
	return cell
}
