package totals

import (
	"slices"

	"example.com/tablefs/format/cell"
)

// kin is the candidates that are alike, and so stand or fall together.
type kin struct {
	members, matched int
	// Of those that match, the ones that sum only a part of the file, and those that sum several rows.
	parts, several int
	odds           float64
	tiled          bool // they reach to the end of the file
}

func (k *kin) addsUp() bool { return 3*k.matched > 2*k.members }

// divideFile reports whether they are the subtotals of a file. Rows that only equal their neighbours are not.
func (k *kin) divideFile() bool { return k.addsUp() && k.parts > 1 && k.several > 0 }

func kinOf(c *candidate) string {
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

func (f *Finder) kinships() map[string]*kin {
	all := map[string]*kin{}
	for i := range f.candidates {
		c := &f.candidates[i]
		if all[kinOf(c)] == nil {
			all[kinOf(c)] = &kin{odds: 1}
		}
		k, m := all[kinOf(c)], c.match
		if k.members++; m.columns > 0 {
			k.matched, k.parts, k.several, k.odds = k.matched+1, k.parts+count(!m.whole), k.several+count(m.addends > 1), k.odds*m.odds
			k.tiled = k.tiled || c.row >= f.rows-2 || i == f.head
		}
	}
	return all
}

// decide reports whether it found more summaries. A row is left out only on two kinds of evidence, or on sums that no chance explains.
func (f *Finder) decide() (more bool) {
	kinships := f.kinships()
	for i := range f.candidates {
		c := &f.candidates[i]
		if k := kinships[kinOf(c)]; !c.summary && (f.labelledAndUnlike(i, k) || f.labelledAndAddsUp(i, k) || f.justAddsUp(i, k) || f.goesWithTotals(i, k)) {
			c.summary, more = true, true
		}
	}
	return more
}

func (f *Finder) labelledAndUnlike(i int, k *kin) bool {
	c := &f.candidates[i]
	emptied := f.atEdge(i) && f.sparse(c) && !c.dated && !c.wordy && f.rows > 3
	switch c.label {
	case bare:
		return c.stranger || emptied && k.members == 1 && len(c.name) > len("suma") // a shorter one may be somebody's name
	case partial:
		return c.stranger || c.echoes && f.sparse(c) && !c.dated && !c.wordy
	case statistic: // among numbers, Max may be a level
		return c.stranger && (f.looks[0] == cell.Date || f.sparse(c)) || emptied && c.nameless && !statisticWords[c.name] && !meanWords[c.name]
	case unlabelled:
	}
	return false
}

func (f *Finder) labelledAndAddsUp(i int, k *kin) bool {
	c := &f.candidates[i]
	switch m := c.match; c.label {
	case bare:
		return k.addsUp() && (k.several > 0 || k.matched > 1 || m.whole) || m.addends > 1 && m.odds >= toAsk && f.sparse(c)
	case partial:
		return m.columns > 0 && k.divideFile() || m.addends > 1 && m.odds >= f.oddsForPartial(c, k)
	case statistic:
		return m.addends > 2 && f.closes(i) && !c.dated
	case unlabelled:
	}
	return false
}

// oddsForPartial asks more of a row the less it looks like a total, and the more rows have such a label by chance.
func (f *Finder) oddsForPartial(c *candidate, k *kin) float64 {
	switch {
	case c.dated:
	case c.match.whole && f.sparse(c) && !c.wordy:
		return 1
	case c.match.whole && k.addsUp():
		return besideASign
	case c.match.whole:
		return toAsk
	case k.addsUp():
		return toLeaveOut
	}
	return 100 * toLeaveOut
}

// justAddsUp judges a row that has no known label.
func (f *Finder) justAddsUp(i int, k *kin) bool {
	c := &f.candidates[i]
	m := c.match
	if c.label != unlabelled || m.columns == 0 || c.dated {
		return false
	}
	subtotal := c.marked() && k.divideFile() && k.matched == k.members && 2*k.several >= k.members && k.odds >= 10*toLeaveOut && (!c.running || k.tiled)
	amongValues := c.stranger && m.addends > 1 && m.odds >= besideASign && (!c.wordy || m.odds >= toLeaveOut) && (k.addsUp() || f.atEdge(i))
	hasID := len(f.numeric) > m.columns && f.looks[0] == cell.Numeric
	ofAll := m.whole && m.addends > 2 && m.odds >= toLeaveOut && (c.nameless || m.columns > 1 && !hasID)
	return subtotal || amongValues || ofAll
}

// goesWithTotals accepts a weaker sign from a row that closes the file together with a summary.
func (f *Finder) goesWithTotals(i int, k *kin) bool {
	c := &f.candidates[i]
	if c.dated || i == 0 || !f.candidates[i-1].summary || f.candidates[i-1].row != c.row-1 || !f.closes(i) || f.opens(i-1) {
		return false
	}
	addsUp := c.match.addends > 1 && (c.label != unlabelled || c.match.odds >= besideASign)
	return addsUp || c.stranger || c.label == statistic && !c.wordy || c.label == bare && k.members == 1
}

// inDoubt judges the first or the last row, if that is not a summary.
func (f *Finder) inDoubt(c *candidate) bool {
	m := c.match
	alone := !slices.ContainsFunc(f.candidates, func(other candidate) bool {
		return other.row != c.row && !other.summary && kinOf(&other) == kinOf(c)
	})
	switch {
	case m.addends > 2 && m.odds >= toAsk && m.whole && (alone || c.label != bare):
		return true
	case !alone || c.dated:
		return false
	case c.label == bare, c.label == partial && c.nameless && f.looks[0] == cell.Date && f.sparse(c):
		return true
	}
	// Without a bad record's numbers, the sums cannot clear a row.
	return (c.label == partial || c.nameless || c.stranger && !c.wordy) && m.addends > 1 || f.missed && (c.label == partial || c.nameless)
}
