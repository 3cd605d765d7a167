package totals

import (
	"bytes"
	"math"

	"example.com/tablefs/format/cell"
)

// amount is a cell's number under each decimal mark, as the file's is not known here.
type amount struct {
	value, unit [2]float64 // the unit is that of the last digit
	// Without and with the zeros at the end.
	digits, written int
	present         bool
}

func (a *amount) parse(n *cell.Number, text []byte) bool {
	if *a = (amount{}); !n.Parse(bytes.TrimSpace(text)) || !n.IsFinite() {
		return false
	}
	for side := range a.value {
		digits := n.Value()
		if n.Valid[side] {
			digits = &n.Values[side]
		}
		a.value[side], _ = digits.Float(n.Negative)
		a.unit[side] = math.Pow10(-digits.Scale)
	}
	a.digits, a.written, a.present = n.Value().Significant(), n.Value().Count, true
	return true
}

// sum adds up one column.
type sum struct {
	value [2]float64
	// How many numbers there are, and how many of them are positive, negative, and do not end in a zero.
	numbers, positive, negative, uneven int
}

func (s sum) plus(other sum, sign int) sum {
	return sum{
		[2]float64{s.value[0] + float64(sign)*other.value[0], s.value[1] + float64(sign)*other.value[1]}, s.numbers + sign*other.numbers,
		s.positive + sign*other.positive, s.negative + sign*other.negative, s.uneven + sign*other.uneven,
	}
}

type sums []sum

// add takes the amounts of a row out again if the sign is -1.
func (s sums) add(amounts []amount, sign int) {
	for i := range amounts {
		if a := &amounts[i]; a.present {
			s[i] = s[i].plus(sum{a.value, 1, count(a.value[0] > 0), count(a.value[0] < 0), count(a.digits > 0 && a.digits == a.written)}, sign)
		}
	}
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (s sums) plus(other sums) sums {
	total := make(sums, len(s))
	for i := range s {
		total[i] = s[i].plus(other[i], 1)
	}
	return total
}

// match is how well a row's numbers sum up some rows.
type match struct {
	columns int
	addends int  // the most in any of those columns
	whole   bool // the rows are all of the file's
	// odds is roughly how many ordinary rows it takes for one to match so well by chance.
	// They rise with the digits that agree, and with the number of rows that one would have to outweigh.
	odds float64
}

// compare asks for no more than one column, because others may hold averages or ids.
// But a few digits that agree in a minority of columns are chance, unless the row has a plain sign.
func compare(c *candidate, from, to sums) (m match) {
	numbers, logOdds := 0, 0.0
	for i := range c.amounts {
		a := &c.amounts[i]
		if a.digits == 0 {
			continue
		}
		numbers++
		rows := to[i].plus(from[i], -1)
		if addends := rows.positive + rows.negative; addends > 0 && c.agrees(a, &rows, &to[i]) {
			odds := c.odds(a, &rows)
			m.columns, m.addends, m.odds, logOdds = m.columns+1, max(m.addends, addends), max(m.odds, 1)*odds, logOdds+math.Log(odds)
		}
	}
	if 2*m.columns <= numbers && numbers > fewNumbers && m.columns > 0 {
		m.odds = max(1, math.Exp(logOdds-logChoices(numbers, m.columns)))
	}
	if 2*m.columns <= numbers && m.odds < toLeaveOut && c.label != bare && !c.stranger && (m.odds < besideASign || len(c.gaps) == 0 || c.dated) {
		return match{}
	}
	return m
}

// Among more than fewNumbers, each set of columns is another chance to agree.
const fewNumbers = 8

// logChoices is the logarithm of the number of ways to pick k of n.
func logChoices(n, k int) (sum float64) {
	for i := range k {
		sum += math.Log(float64(n-i) / float64(i+1))
	}
	return sum
}

func (c *candidate) odds(a *amount, rows *sum) float64 {
	odds := math.Pow10(a.digits - 1)
	if rows.uneven > 0 {
		odds = math.Pow10(a.written - 1)
	}
	if outweighed := float64(max(rows.positive+rows.negative-1, 1)); c.label != statistic && min(rows.positive, rows.negative) == 0 {
		odds *= outweighed * outweighed
	}
	return odds
}

func (c *candidate) agrees(a *amount, rows, soFar *sum) bool {
	const precise = 500 // a number of so many units can be off by a few and still be no chance
	numbers, looksIt := float64(rows.numbers), !c.dated && (c.label >= partial || c.nameless || c.stranger)
	mayBeMean := meanWords[c.name] || c.label >= partial && len(c.gaps) > 0 && !c.dated && !c.wordy && rows.numbers > 1
	for side, claimed := range a.value {
		actual, unit := rows.value[side], a.unit[side]
		slack := 0.499*unit + 1e-12*math.Abs(soFar.value[side])
		if looksIt && math.Abs(claimed) >= precise*unit {
			slack += min(math.Sqrt(numbers)*unit, math.Abs(claimed)/precise) // each row may have been rounded after it was added
		}
		if c.label != statistic && math.Abs(actual-claimed) <= slack || mayBeMean && a.written > 2 && math.Abs(actual/numbers-claimed) <= 0.501*unit {
			return true
		}
	}
	return false
}

// matchAll gives each candidate that is not yet a summary its best match: with the rows back to the
// start or to an earlier candidate, or on to a later one or the end. The sums take in the candidates that count.
func (f *Finder) matchAll(counts func(*candidate) bool) {
	const reach = 64
	all := f.candidates
	counted, start := make(sums, len(f.numeric)), make(sums, len(f.numeric))
	above, below := make([]sums, len(all)), make([]sums, len(all)) // the sums down to each candidate, and through it
	try := func(c *candidate, from, to sums, whole bool) {
		if m := compare(c, from, to); m.odds > c.match.odds && !c.summary {
			c.match, c.match.whole = m, whole
		}
	}
	for i := range all {
		c := &all[i]
		above[i] = c.before.plus(counted)
		try(c, start, above[i], f.closes(i))
		for j := max(0, i-reach); j < i; j++ {
			if all[j].marked() {
				try(c, below[j], above[i], false)
			}
		}
		if counts(c) {
			counted.add(c.amounts, 1)
		}
		below[i] = c.before.plus(counted)
	}
	for i := range all {
		try(&all[i], below[i], below[len(all)-1], f.opens(i))
		for j := i + 1; j < min(len(all), i+reach); j++ {
			if all[j].marked() {
				try(&all[i], below[i], above[j], false)
			}
		}
	}
}
