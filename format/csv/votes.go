package csv

import (
	"bytes"
	"slices"
	"strconv"
)

// votingRows is how many rows show what a column holds.
const votingRows = 30

// votes counts the columns that mark a row as a header, and those that mark it as data.
type votes struct {
	header, data    int
	unsure          int // numbers that could be labels: a lone year, or 0, 1, 2
	long, fractions int // of the data: numbers that nobody names a column with, and that few do
}

// profile is what the cells of one column look like.
type profile struct {
	looks  [Date + 1]int
	years  int
	values int // cells that are neither empty nor words
}

func (s *sniffer) profile(rows []sampleRow, column int) (p profile) {
	for _, row := range rows[:min(len(rows), votingRows)] {
		if column >= len(row.cells) {
			continue
		}
		look := row.look(column)
		p.looks[look]++
		if look > Word {
			p.values++
		}
		if look == Number && isYear(row.cells[column]) {
			p.years++
		}
	}
	return p
}

// typed allows a few words, for a repeated header, a row of units or a total.
func (p profile) typed() bool { return p.values > 0 && p.values >= 2*p.looks[Word] }

func isYear(cell []byte) bool {
	cell = bytes.TrimSpace(cell)
	if len(cell) != 4 {
		return false
	}
	year, err := strconv.Atoi(string(cell))
	return err == nil && year >= 1800 && year <= 2200
}

// vote compares each cell of a row with the cells below it.
func (s *sniffer) vote(row sampleRow, below []sampleRow) (v votes) {
	var years, numbers []int
	for column, cell := range row.cells {
		look := lookOf(cell)
		if look == Empty {
			continue
		}
		p := s.profile(below, column)
		switch {
		case look == Word:
			if p.typed() {
				v.header++
			}
		case look != Number && p.looks[look] == 0 && p.typed():
			v.header++ // months above amounts, or a column called "no"
		case look == Boolean && p.looks[Boolean] == 0, p.values == 0 && p.looks[Word] > 1 && !isYear(cell):
		case isYear(cell) && 2*p.years <= p.values && (p.years == 0 || p.values > 2):
			year, _ := strconv.Atoi(string(bytes.TrimSpace(cell)))
			years = append(years, year)
		default:
			v.data++
			v.weigh(bytes.TrimSpace(cell), look)
			if n, err := strconv.Atoi(string(bytes.TrimSpace(cell))); err == nil {
				numbers = append(numbers, n)
			}
		}
	}
	switch {
	case len(years) > 1 && v.data < len(years) && isMonotonic(years):
		v.header += len(years)
	case v.data == 0:
		v.unsure = len(years)
	}
	if len(numbers) == v.data && len(numbers) > 1 && isCounting(numbers) && (numbers[0] == 0 || v.header > 0) {
		v.data, v.unsure = 0, len(numbers)
	}
	return v
}

func (v *votes) weigh(cell []byte, look Look) {
	const longestName = len("1710498615000") // a time in milliseconds
	if look == Number && len(cell) > longestName {
		v.long++
	} else if look == Number && bytes.ContainsAny(cell, ".,") {
		v.fractions++
	}
}

// isRecordOfFixedWidths reports whether the top of a lone column has digits in the same places as the rows below.
func isRecordOfFixedWidths(top sampleRow, below []sampleRow) bool {
	const leastDigits = 3
	if len(top.cells) != 1 || len(below) == 0 {
		return false
	}
	shared := 0
	for at, c := range top.cells[0] {
		hasDigit := func(row sampleRow) bool {
			return len(row.cells) > 0 && at < len(row.cells[0]) && row.cells[0][at]-'0' <= 9
		}
		if c-'0' <= 9 && hasDigit(below[0]) && hasDigit(below[len(below)/2]) {
			shared++
		}
	}
	return shared >= leastDigits
}

func isMonotonic(numbers []int) bool {
	for i := 1; i < len(numbers); i++ {
		if numbers[i] == numbers[i-1] || (numbers[i] > numbers[i-1]) != (numbers[1] > numbers[0]) {
			return false
		}
	}
	return true
}

func isCounting(numbers []int) bool {
	for i, n := range numbers {
		if n != numbers[0]+i {
			return false
		}
	}
	return true
}

// recursBelow reports whether a row of words looks like the rows under it: one
// of its cells is a common value of its column, or is an address above others.
func recursBelow(row sampleRow, below []sampleRow) bool {
	isAddress := func(cell []byte) bool {
		return bytes.Contains(cell, []byte("://")) || bytes.IndexByte(cell, '@') > 0 && bytes.IndexByte(cell, '.') > 0
	}
	recurrences := make([]int, len(row.cells))
	for _, other := range below {
		if len(other.cells) != len(row.cells) || sameCells(row, other) {
			continue
		}
		for column, cell := range row.cells {
			if len(cell) > 2 && bytes.Equal(cell, other.cells[column]) {
				recurrences[column]++
			}
			if recurrences[column] > 1 || isAddress(cell) && isAddress(other.cells[column]) {
				return true
			}
		}
	}
	return false
}

func sameCells(a, b sampleRow) bool {
	return slices.EqualFunc(a.cells, b.cells, func(x, y []byte) bool { return bytes.EqualFold(trim(x), trim(y)) })
}
