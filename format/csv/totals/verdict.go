package totals

import (
	"slices"

	"example.com/tablefs/format/cell"
)

// The odds against chance that each conclusion needs.
const (
	besideASign = 30  // to bear out a label or a look that is not enough alone
	toAsk       = 1e3 // to refuse a row that looks like any other
	toLeaveOut  = 1e4 // to leave out a row that has no label
)

// Verdict is what became of a file's candidates.
type Verdict struct {
	Summaries []Place
	// Opening and Closing are the first and the last row, if only the user can tell what they are.
	Opening, Closing *Place
	Kept             []Place // as data, in spite of their labels or their sums
	Hidden           *Place  // a total that the rows come to twice or three times, so some of them are subtotals
	TooMany          bool    // there are more summaries than can be judged

	// The last row is a summary; and it is one or has any sign of one, such as the number of rows.
	EndsInSummary, MayEndInSummary bool
}

// Finish weighs the evidence.
func (f *Finder) Finish() (v Verdict) {
	if f.rows == 0 || f.rows == 1 && f.last.label != bare {
		return v
	}
	f.keepLast(true)
	// First as if each marked row were a summary, and then as if only those that have proved it were.
	// A round can settle one more level of subtotals.
	const rounds = 4
	f.matchAll(func(c *candidate) bool { return !c.marked() })
	f.decide()
	for round, more := 1, true; round < rounds && more; round++ {
		f.matchAll(func(c *candidate) bool { return !c.summary && c.label != bare })
		more = f.decide()
	}
	for i := range f.candidates {
		switch c := &f.candidates[i]; {
		case c.summary:
			v.Summaries = append(v.Summaries, c.Place)
		case c.row == f.rows-1 && f.inDoubt(c):
			v.Closing = &c.Place
		case c.row == 0 && f.inDoubt(c):
			v.Opening = &c.Place
		case c.label == bare, (c.label == partial || c.nameless && !c.dated) && f.atEdge(i), !c.running && c.match.addends > 2:
			v.Kept = append(v.Kept, c.Place)
		}
	}
	last := &f.candidates[len(f.candidates)-1]
	v.TooMany, v.EndsInSummary = f.overflowed && len(v.Summaries) > 0, last.summary
	if last.label >= partial && !last.dated && last.match.columns == 0 && f.isFractionOfRows(last) {
		v.Hidden = &last.Place
	}
	v.MayEndInSummary = last.summary || last.label >= partial || last.match.addends > 1 ||
		f.rows > 10 && slices.ContainsFunc(last.amounts, func(a amount) bool { return a.value[0] == float64(f.rows-1) }) && f.looks[0] == cell.Text
	return v
}

func (f *Finder) isFractionOfRows(total *candidate) bool {
	rows := slices.Clone(f.sums)
	for i := range f.candidates[:len(f.candidates)-1] {
		if c := &f.candidates[i]; !c.summary {
			rows.add(c.amounts, 1)
		}
	}
	return slices.ContainsFunc([]float64{2, 3, 4}, func(times float64) bool {
		multiple := candidate{amounts: slices.Clone(total.amounts)}
		for i := range multiple.amounts {
			value := &multiple.amounts[i].value
			value[0], value[1] = times*value[0], times*value[1]
		}
		m := compare(&multiple, make(sums, len(rows)), rows)
		return m.addends > 3 && m.odds >= toLeaveOut
	})
}

// mostAtEdge bounds the summaries that stand together at either end of a file.
const mostAtEdge = 16

func isUnmarked(c candidate) bool { return !c.marked() }

// opens reports whether only marked rows are above a candidate.
func (f *Finder) opens(i int) bool {
	return i < mostAtEdge && f.candidates[i].row == i && !slices.ContainsFunc(f.candidates[:i], isUnmarked)
}

// closes reports whether only marked rows are below it.
func (f *Finder) closes(i int) bool {
	below := f.candidates[i+1:]
	return len(below) < mostAtEdge && f.candidates[i].row+len(below) == f.rows-1 && !slices.ContainsFunc(below, isUnmarked)
}

func (f *Finder) atEdge(i int) bool { return f.opens(i) || f.closes(i) }

// sparse reports whether a row leaves a column empty that every ordinary row fills.
func (f *Finder) sparse(c *candidate) bool {
	return slices.ContainsFunc(c.gaps, func(column int) bool {
		return !f.hasGaps[column] && !slices.ContainsFunc([]int{0, len(f.candidates) - 1}, func(edge int) bool {
			other := &f.candidates[edge]
			return other != c && !other.marked() && slices.Contains(other.gaps, column)
		})
	})
}
