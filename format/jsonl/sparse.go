package jsonl

import "example.com/tablefs/format/vector"

// sparsePage holds only the values that some rows have, as a list for each column.
type sparsePage struct {
	used  bool
	last  []int32 // for each column, its last cell, counting from 1
	cells []cell
}

type cell struct {
	value       vector.Span
	row, before int32
}

func (p *sparsePage) reset(used bool, columns int) {
	if p.used = used; used {
		p.last, p.cells = vector.Zeroed(p.last, columns), p.cells[:0]
	}
}

func (p *sparsePage) add(column, row int, value vector.Span) {
	if value.End > 0 {
		p.cells = append(p.cells, cell{value, int32(row), p.last[column]})
		p.last[column] = int32(len(p.cells))
	}
}

func (p *sparsePage) fill(column int, dst *vector.Vector) {
	clear(dst.Spans)
	dst.Nulls = vector.AllTrue(dst.Nulls, len(dst.Spans))
	nulls := len(dst.Spans)
	for at := p.last[column]; at > 0; at = p.cells[at-1].before {
		c := &p.cells[at-1]
		dst.Spans[c.row], dst.Nulls[c.row], nulls = c.value, false, nulls-1
	}
	if nulls == 0 {
		dst.Nulls = dst.Nulls[:0]
	}
}

func (p *sparsePage) at(column, row int) vector.Span {
	for at := p.last[column]; at > 0 && int(p.cells[at-1].row) >= row; at = p.cells[at-1].before {
		if int(p.cells[at-1].row) == row {
			return p.cells[at-1].value
		}
	}
	return vector.Span{}
}
