package aggregate

import (
	"math/big"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

var exactSums = &stateKind{bigints(3), func(types.Type) accumulator { return new(exactSum) }}

// exactSum keeps each total as low + carry*2^64. That cannot overflow, so
// whether a sum is an error does not depend on the order of its terms.
type exactSum struct {
	low     []int64
	carry   []types.Int128 // empty until a total leaves an int64
	present []int64
}

func (s *exactSum) grow(groups int) { s.low = grown(s.low, groups) }
func (s *exactSum) bytes() int      { return 8*cap(s.low) + 16*cap(s.carry) }

func (s *exactSum) add(g *grouping, v *vector.Vector) {
	xs := withZeros(&s.present, v)
	for i, high := range v.High {
		if high != 0 && !v.IsNull(i) {
			s.addCarry(g.ids[i], types.Int128Of(high))
		}
	}
	if len(g.few) == 0 || !s.addFew(g.few, g.ids, xs) {
		s.addLow(g.ids, xs)
	}
}

// addFew sums three groups in each pass, and takes the last as what is left.
// It adds nothing, and reports false, if the values are so large that they might overflow.
func (s *exactSum) addFew(few []groupRows, ids []uint32, xs []int64) bool {
	const noGroup = 1 << 32
	var groups [fewGroups]uint32
	var totals [fewGroups + 2]int64
	for i := range few {
		groups[i] = few[i].id
	}
	last, rest := len(few)-1, int64(0)
	for first := 0; first == 0 || first < last; first += 3 {
		wanted := [3]int64{noGroup, noGroup + 1, noGroup + 2}
		for i := first; i < min(first+3, last); i++ {
			wanted[i-first] = int64(groups[i])
		}
		found := kernel.SumGroups(xs, ids, &wanted)
		if !found.Exact(len(xs)) {
			return false
		}
		copy(totals[first:], found.Sums[:3])
		if first == 0 {
			rest = found.Sums[3]
		} else {
			rest -= found.Sums[0] + found.Sums[1] + found.Sums[2]
		}
	}
	totals[last] = rest
	s.addLow(groups[:len(few)], totals[:len(few)])
	return true
}

func (s *exactSum) addLow(ids []uint32, xs []int64) {
	for done := 0; done < len(ids); {
		if done += addUntilOverflow(s.low, ids[done:], xs[done:]); done < len(ids) {
			s.low[ids[done]] += xs[done]
			s.addCarry(ids[done], types.Int128Of(xs[done]>>63|1))
			done++
		}
	}
}

// addUntilOverflow returns how many values it added. Having no calls keeps its loop in registers.
//
//go:noinline
func addUntilOverflow(totals []int64, ids []uint32, xs []int64) int {
	xs = xs[:len(ids)]
	for i, id := range ids {
		x, before := xs[i], totals[id]
		after := before + x
		if (after^x)&(after^before) < 0 {
			return i
		}
		totals[id] = after
	}
	return len(ids)
}

func (s *exactSum) addCarry(id uint32, carry types.Int128) {
	s.carry = grown(s.carry, len(s.low))
	s.carry[id], _ = s.carry[id].Add(carry)
}

func (s *exactSum) save(out []*vector.Vector, ids []uint32) {
	gatherOrZero(out[0].Ints, s.low, ids)
	clear(out[1].Ints)
	clear(out[2].Ints)
	for i := 0; i < len(ids) && len(s.carry) > 0; i++ {
		if int(ids[i]) < len(s.carry) {
			carry := s.carry[ids[i]].Value()
			out[1].Ints[i], out[2].Ints[i] = carry.Int, carry.High
		}
	}
}

func (s *exactSum) load(ids []uint32, in []*vector.Vector) {
	s.addLow(ids, in[0].Ints)
	if totals := exactTotals(in); !totals.narrow() {
		for i, id := range ids {
			s.addCarry(id, totals.carry(i))
		}
	}
}

// exactTotals is the saved columns of an exactSum.
type exactTotals []*vector.Vector

func (t exactTotals) narrow() bool { return allZero(t[1].Ints) && allZero(t[2].Ints) }

func (t exactTotals) carry(i int) types.Int128 {
	return types.Value{Int: t[1].Ints[i], High: t[2].Ints[i]}.Int128()
}

func (t exactTotals) value(i int) (total types.Value, fits bool) {
	return types.Value{Int: t[0].Ints[i], High: t[1].Ints[i]}, t[2].Ints[i] == 0
}

func (t exactTotals) big(i int) *big.Int {
	total := t.carry(i).Big()
	return total.Lsh(total, 64).Add(total, big.NewInt(t[0].Ints[i]))
}
