package join

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
)

// gatherPairs fills some columns of each side for the pairs that wait.
func (p *prober) gatherPairs(dst *vector.Batch, x *index, ofProbe, ofBuild []plan.Column) {
	gather(dst, ofProbe, p.batch, p.probeRows, x.starts == nil && len(p.probeRows) == p.batch.Rows)
	gather(dst, ofBuild, &p.table.Batch, p.buildRows, false)
}

// gather copies rows or, if they are the whole of src in order, lends its vectors.
func gather(dst *vector.Batch, columns []plan.Column, src *vector.Batch, rows []uint32, whole bool) {
	for _, column := range columns {
		if whole {
			dst.Columns[column.Index] = src.Columns[column.Index]
		} else {
			dst.Columns[column.Index].TakeCoded(src.Columns[column.Index], rows)
		}
	}
}

// giveAlone gives those rows of a side, from start up to end, that its fate selects.
func giveAlone[State uint8 | uint32](p *prober, own, other *side, src *vector.Batch, states []State, start, end int) error {
	for ; start < end && own.alone != never; start += exec.BatchRows {
		if err := work.Yield(p.ctx); err != nil {
			return err
		}
		p.listed = selectRows(p.listed, own.alone, states, start, min(start+exec.BatchRows, end))
		rows := p.listed
		if len(rows) == 0 {
			continue
		}
		batch := p.output.Batch(p.env, p.out, len(rows))
		gather(batch, own.kept, src, rows, len(rows) == src.Rows)
		for _, column := range other.kept {
			batch.Columns[column.Index].Fill(column.Type(), types.NullValue, len(rows))
		}
		if p.Mark != nil {
			fillMark(batch.Columns[p.Mark.Index], states, rows)
		}
		if err := p.emit(batch); err != nil {
			return err
		}
	}
	return nil
}

func selectRows[State uint8 | uint32](dst []uint32, alone fate, states []State, start, end int) []uint32 {
	if alone == always {
		return sequence(dst, start, end)
	}
	var flip State
	if alone == ifUnmatched {
		flip = matched
	}
	dst, n := vector.Resize(dst, end-start), 0
	for i, state := range states[start:end] {
		dst[n] = uint32(start + i)
		n += int(state&matched ^ flip)
	}
	return dst[:n]
}

func fillMark[State uint8 | uint32](mark *vector.Vector, states []State, rows []uint32) {
	mark.Reset(types.Of(types.Boolean), len(rows))
	for i, row := range rows {
		if mark.Ints[i] = int64(states[row] & matched); states[row] == unknown {
			mark.SetNull(i)
		}
	}
}
