package aggregate

import (
	"context"

	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/keys"
)

// moves lists groups of one table, and the groups of another that absorb them.
type moves struct{ from, to []uint32 }

// merger is one worker's space for merging.
type merger struct {
	saver
	scratch keys.Scratch
	found   []uint32
}

// mergeTables leaves each group in the table that has its first row. No key is
// copied or inserted, and each table stays in the order of its origins.
func mergeTables(ctx context.Context, tables []*table) error {
	mergers := make([]merger, work.Cores())
	for i, b := range tables {
		for _, a := range tables[:i] {
			if err := mergePair(ctx, a, b, mergers); err != nil {
				return err
			}
		}
	}
	return nil
}

// mergePair matches ranges of groups in parallel, and then moves each state in parallel.
func mergePair(ctx context.Context, a, b *table, mergers []merger) error {
	if a.len() < b.len() {
		a, b = b, a
	}
	ranges := (b.len() + exec.BatchRows - 1) / exec.BatchRows
	intoA, intoB := make([]moves, ranges), make([]moves, ranges)
	err := work.Each(ctx, ranges, func(worker, i int) error {
		intoA[i], intoB[i] = mergers[worker].match(a, b, i*exec.BatchRows, min((i+1)*exec.BatchRows, b.len()))
		return nil
	})
	if err != nil {
		return err
	}
	return work.Each(ctx, len(a.states), func(worker, state int) error {
		for i := range ranges {
			mergers[worker].move(state, b, a, intoA[i])
			mergers[worker].move(state, a, b, intoB[i])
		}
		return nil
	})
}

// match finds a range of b's groups in a, and marks the later of each pair as absorbed.
func (m *merger) match(a, b *table, start, end int) (intoA, intoB moves) {
	m.found = a.keys.Find(m.found, m.keys(b, start, end), end-start, &m.scratch)
	for i, inA := range m.found {
		inB := uint32(start + i)
		switch {
		case inA == keys.Missing || a.origins[inA] == absorbed || b.origins[inB] == absorbed:
		case a.origins[inA] <= b.origins[inB]:
			b.origins[inB] = absorbed
			intoA.add(inB, inA, end-start-i)
		default:
			a.origins[inA] = absorbed
			intoB.add(inA, inB, end-start-i)
		}
	}
	return intoA, intoB
}

func (m *moves) add(from, to uint32, most int) {
	if m.from == nil {
		m.from, m.to = make([]uint32, 0, most), make([]uint32, 0, most)
	}
	m.from, m.to = append(m.from, from), append(m.to, to)
}

func (m *merger) move(state int, from, to *table, groups moves) {
	if len(groups.from) > 0 {
		to.states[state].load(groups.to, m.states(from, state, groups.from))
	}
}
