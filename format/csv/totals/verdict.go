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
	Kept             *Place // the last row that is data in spite of its label or its sums
	TooMany          bool   // there are more summaries than can be judged

	// The last row is a summary; and it is one or has any sign of one, such as the number of rows.
	EndsInSummary, MayEndInSummary bool
}

// Finish weighs the evidence.
func (f *Finder) Finish() (v Verdict) {
	if f.rows < 2 {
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
		case c.label == bare, c.label == partial && f.atEdge(i), !c.running && c.match.addends > 2:
			v.Kept = &c.Place
		}
	}
	last := &f.candidates[len(f.candidates)-1]
	v.TooMany, v.EndsInSummary = f.overflowed && 2*len(v.Summaries) > len(f.candidates), last.summary
	v.MayEndInSummary = last.summary || last.label >= partial || last.match.addends > 1 ||
		f.rows > 10 && slices.ContainsFunc(last.amounts, func(a amount) bool { return a.value[0] == float64(f.rows-1) }) && f.looks[0] == cell.Text
	return v
}

// mostAtEdge bounds the summaries that stand together at either end of a file.
const mostAtEdge = 8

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

// family is the candidates that are alike, and so stand or fall together.
type family struct {
	members, matched int
	parts            int // of those that match, the ones that sum only a part of the file
	odds             float64
}

func (f *family) addsUp() bool { return 3*f.matched > 2*f.members }

func familyOf(c *candidate) string {
	switch {
	case c.label == bare:
		return c.name
	case c.label == partial:
		return " partial"
	case c.nameless || c.stranger:
		return " odd"
	case c.running:
		return " running"
	}
	return ""
}

func (f *Finder) families() map[string]*family {
	families := map[string]*family{}
	for i := range f.candidates {
		c := &f.candidates[i]
		name := familyOf(c)
		if families[name] == nil {
			families[name] = &family{odds: 1}
		}
		kin := families[name]
		if kin.members++; c.match.columns > 0 {
			kin.matched, kin.parts, kin.odds = kin.matched+1, kin.parts+count(!c.match.whole), kin.odds*c.match.odds
		}
	}
	return families
}

// decide reports whether it found more summaries.
func (f *Finder) decide() (more bool) {
	all, families := f.candidates, f.families()
	// Subtotals that look like data must at least divide the whole file between them.
	tiled := slices.ContainsFunc(all, func(c candidate) bool { return c.running && c.row >= f.rows-2 })
	for i := range all {
		if c := &all[i]; !c.summary && (f.isSummary(i, families[familyOf(c)], tiled) || f.goesWithTotals(i, families[familyOf(c)])) {
			c.summary, more = true, true
		}
	}
	return more
}

// goesWithTotals accepts a weaker sign from a row that closes the file together with a summary.
func (f *Finder) goesWithTotals(i int, kin *family) bool {
	c := &f.candidates[i]
	if c.dated || !f.follows(i) || !f.closes(i) {
		return false
	}
	return c.match.addends > 1 && (c.label != unlabelled || c.match.odds >= besideASign) ||
		c.label == statistic && !f.opens(i) && !f.hasWords(c, 1) || c.label == bare && kin.members == 1
}

func (f *Finder) isSummary(i int, kin *family, tiled bool) bool {
	c := &f.candidates[i]
	m, ordinary := c.match, f.rows-len(f.candidates)
	switch c.label {
	case bare:
		return c.stranger || kin.addsUp() || kin.members == 1 && ordinary > 1 && f.atEdge(i) && f.sparse(c) || kin.members > 1 && m.odds >= toAsk && f.sparse(c)
	case partial:
		return c.stranger || m.columns > 0 && (kin.addsUp() && kin.parts > 1 || m.addends > 1 && m.odds >= f.oddsForPartial(i, kin))
	case statistic:
		return c.stranger || m.addends > 2 && m.odds >= 100 && f.closes(i) && !c.dated
	case unlabelled:
	}
	switch {
	case m.columns == 0 || c.dated:
		return false
	case c.stranger && m.addends > 1 && m.odds >= besideASign && (kin.addsUp() || f.atEdge(i)):
		return true
	case c.marked() && kin.parts > 1 && kin.matched == kin.members && kin.odds >= 10*toLeaveOut && (!c.running || tiled):
		return true
	case m.addends < 3 || m.odds < toLeaveOut:
		return false
	}
	atEnd := c.row == 0 || c.row == f.rows-1
	hasID := len(f.numeric) > m.columns && f.looks[0] == cell.Numeric && !c.nameless
	return atEnd && (c.nameless || m.columns > 1 && !hasID)
}

// oddsForPartial asks more of a row the less it looks like a total, and the more rows have such a label by chance.
func (f *Finder) oddsForPartial(i int, kin *family) float64 {
	switch c := &f.candidates[i]; {
	case c.match.whole && f.sparse(c) && !c.dated:
		return 1
	case c.match.whole && !c.dated && kin.addsUp():
		return besideASign
	case c.match.whole && !c.dated:
		return toAsk
	case kin.addsUp() && !c.dated:
		return toLeaveOut
	}
	return 100 * toLeaveOut
}

// follows reports whether a row comes right after a summary, as a grand total does after the last subtotal.
func (f *Finder) follows(i int) bool {
	return i > 0 && f.candidates[i-1].summary && f.candidates[i-1].row == f.candidates[i].row-1
}

// inDoubt judges the first or the last row, if that is not a summary.
func (f *Finder) inDoubt(c *candidate) bool {
	m, alone := c.match, !slices.ContainsFunc(f.candidates, func(other candidate) bool {
		return other.row != c.row && !other.summary && familyOf(&other) == familyOf(c)
	})
	switch {
	case c.label == statistic:
		return false
	case m.addends > 2 && m.odds >= toAsk && (alone || c.label != bare):
		return true
	case !alone || c.label == unlabelled && !c.nameless && !c.stranger:
		return false
	}
	// Without a bad record's numbers, the sums cannot clear a row.
	return c.label == bare || m.addends > 1 && !c.dated || f.missed && (c.label == partial || c.nameless && !f.hasWords(c, 0))
}

// hasWords reports whether a row fills a column of text, from some column on.
func (f *Finder) hasWords(c *candidate, from int) bool {
	for column, look := range f.looks {
		if column >= from && look == cell.Text && !slices.Contains(c.gaps, column) {
			return true
		}
	}
	return false
}
