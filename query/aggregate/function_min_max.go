package aggregate

import (
	"bytes"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

var least, greatest = extremes(-1), extremes(1)

func extreme(kind *stateKind) function {
	return function{
		takes:          "values that have an order",
		result:         func(t types.Type) (types.Type, bool) { return t, !t.IsNested() },
		bind:           func(a argument) finisher { return copyOf(a.state(kind)) },
		ignoresRepeats: true,
	}
}

func copyOf(state int) finisher {
	return func(out *vector.Vector, states []*vector.Vector) error {
		out.Copy(states[state])
		return nil
	}
}

// extremes keeps the value that compares to all others with the given sign.
func extremes(sign int) *stateKind {
	return &stateKind{
		columns: func(t types.Type) []types.Type { return []types.Type{t} },
		new: func(t types.Type) accumulator {
			if t.IsText() {
				return &extremeTexts{sign: sign}
			}
			return &extremeNumbers{sign: sign}
		},
	}
}

type extremeNumbers struct {
	sign       int
	seen       []bool
	ints, high []int64 // high is empty until a value needs it
	present    []int64
}

func (e *extremeNumbers) bytes() int { return cap(e.seen) + 8*(cap(e.ints)+cap(e.high)) }

func (e *extremeNumbers) grow(groups int) {
	if e.seen, e.ints = grown(e.seen, groups), grown(e.ints, groups); len(e.high) > 0 {
		e.high = grown(e.high, groups)
	}
}

func (e *extremeNumbers) add(g *grouping, v *vector.Vector) {
	if len(g.few) != 1 || len(e.high)+len(v.High) > 0 {
		e.load(g.ids, []*vector.Vector{v})
		return
	}
	values := v.Ints
	if len(v.Nulls) > 0 {
		if e.present = kernel.DropNulls(e.present, values, v.Nulls); len(e.present) == 0 {
			return
		}
		values = e.present
	}
	lowest, highest := kernel.MinMax(values)
	e.loadNarrow(g.ids[:1], []int64{lowest}, nil)
	e.loadNarrow(g.ids[:1], []int64{highest}, nil)
}

func (e *extremeNumbers) load(ids []uint32, in []*vector.Vector) {
	v := in[0]
	if len(e.high)+len(v.High) == 0 {
		e.loadNarrow(ids, v.Ints, v.Nulls)
		return
	}
	e.high = grown(e.high, len(e.ints))
	for i, id := range ids {
		x := v.Value(i)
		if !x.Null && (!e.seen[id] || types.Compare(x, types.Value{Int: e.ints[id], High: e.high[id]}) == e.sign) {
			e.seen[id], e.ints[id], e.high[id] = true, x.Int, x.High
		}
	}
}

func (e *extremeNumbers) loadNarrow(ids []uint32, xs []int64, nulls []bool) {
	seen, ints, flip := e.seen, e.ints, int64(e.sign>>1) // Inverting the bits reverses the order.
	for i, id := range ids {
		if len(nulls) > 0 && nulls[i] {
			continue
		}
		// In small groups a new extreme is common, so it is chosen without a branch.
		x, best := xs[i]^flip, ints[id]^flip
		if !seen[id] {
			best = x
		}
		seen[id], ints[id] = true, max(x, best)^flip
	}
}

func (e *extremeNumbers) save(out []*vector.Vector, ids []uint32) {
	v := out[0]
	v.Ints, v.High = vector.Gather(v.Ints, e.ints, ids), vector.Gather(v.High, e.high, ids)
	for i, id := range ids {
		if !e.seen[id] {
			v.SetNull(i)
		}
	}
}

type extremeTexts struct {
	sign  int
	texts [][]byte // nil for a group that has none
	held  int
}

func (e *extremeTexts) bytes() int                        { return 24*cap(e.texts) + e.held }
func (e *extremeTexts) grow(groups int)                   { e.texts = grown(e.texts, groups) }
func (e *extremeTexts) add(g *grouping, v *vector.Vector) { e.load(g.ids, []*vector.Vector{v}) }

func (e *extremeTexts) load(ids []uint32, in []*vector.Vector) {
	for i, id := range ids {
		if in[0].IsNull(i) {
			continue
		}
		kept, text := e.texts[id], in[0].Bytes(i)
		if kept == nil {
			kept = []byte{}
		} else if bytes.Compare(text, kept) != e.sign {
			continue
		}
		e.texts[id] = append(kept[:0], text...)
		e.held += cap(e.texts[id]) - cap(kept)
	}
}

func (e *extremeTexts) save(out []*vector.Vector, ids []uint32) {
	for i, id := range ids {
		if out[0].SetBytes(i, e.texts[id]); e.texts[id] == nil {
			out[0].SetNull(i)
		}
	}
}
