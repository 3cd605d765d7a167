package totals

import (
	"math"
	"slices"

	"example.com/tablefs/format/cell"
)

// Edges reports whether the first and the last rows of a longer file give reason to read all of it for
// summaries. One that has subtotals starts or ends with one, so this spares nearly every clean file.
func Edges(looks []cell.Look, named bool, head, tail [][][]byte, lines int64) bool {
	rows := slices.Concat(head, tail)
	if len(rows) < 2 {
		return false
	}
	f := NewFinder(looks, named)
	extremes := make([]extreme, len(f.numeric))
	for i, cells := range rows {
		if f.Add(cells, nil, 0, 0); i > 0 && i < len(rows)-1 {
			for column, a := range f.last.amounts {
				extremes[column].add(a)
			}
		}
	}
	f.keepLast(true)
	f.matchAll(func(c *candidate) bool { return !c.marked() })
	for i := range f.candidates {
		c := &f.candidates[i]
		looksIt := f.atEdge(i) && (c.label == statistic || c.stranger || c.nameless && f.sparse(c))
		if c.label >= partial || c.match.odds >= besideASign || looksIt {
			return true
		}
		if (i == 0 || i == len(f.candidates)-1) && mayTotal(c, extremes, float64(lines)/float64(len(rows))) {
			return true
		}
	}
	return false
}

// mayTotal reports whether a row's numbers could be the sums of a file that is so many times the sample.
func mayTotal(c *candidate, extremes []extreme, times float64) bool {
	const shortFile = 12
	numbers, signed := 0, 0
	for column, a := range c.amounts {
		if extremes[column].isOutweighed(a, times) {
			return true
		}
		numbers, signed = numbers+count(a.present), signed+count(a.present && extremes[column].cancelsOut())
	}
	// Where rows cancel out, their sum may be as small as any of them.
	return signed > 0 && signed == numbers && !c.dated && times < shortFile
}

// extreme describes a sample of one column.
type extreme struct {
	sum, greatest [2]float64 // of the magnitudes
	signs         [2]bool
}

func (x *extreme) add(a amount) {
	for side, value := range a.value {
		x.sum[side], x.greatest[side] = x.sum[side]+math.Abs(value), max(x.greatest[side], math.Abs(value))
	}
	x.signs[0], x.signs[1] = x.signs[0] || a.value[0] < 0, x.signs[1] || a.value[0] > 0
}

func (x *extreme) cancelsOut() bool { return x.signs[0] && x.signs[1] }

func (x *extreme) isOutweighed(a amount, times float64) bool {
	const mostSkew = 20
	for side, value := range a.value {
		least := x.sum[side] * max(1, times/mostSkew)
		if x.cancelsOut() {
			least = x.greatest[side] * max(1.5, math.Sqrt(times)/mostSkew)
		}
		if least > 0 && math.Abs(value) > least {
			return true
		}
	}
	return false
}
