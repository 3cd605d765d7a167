package csv

import (
	"bytes"
	"regexp"
	"slices"
)

// expectations pairs the common names of columns with what stands under them.
var expectations = []struct {
	name *regexp.Regexp
	fits func(cell []byte) bool
}{
	{
		regexp.MustCompile(`(?i)(?:^|[ _])(?:qty|quantity|price|amount|cost|total|balance|count|age|score|value|weight|salary|n|betrag|preis|menge)$`),
		func(cell []byte) bool { return lookOf(cell) == Number },
	},
	{regexp.MustCompile(`(?i)(?:^|[ _])(?:date|day|datum|timestamp)$`), func(cell []byte) bool { return lookOf(cell) == Date }},
	{regexp.MustCompile(`(?i)(?:^|[ _])(?:url|link|website)$`), func(cell []byte) bool { return bytes.Contains(cell, []byte("://")) }},
	{regexp.MustCompile(`(?i)(?:^|[ _])e-?mail$`), func(cell []byte) bool { return bytes.Contains(cell, []byte("@")) }},
}

// shiftedName looks for a sign that a header lacks a separator, when the rows' spare field could also be a trailing one.
// That is a name which suits the next column and not its own, or a name with another in quotes stuck to it.
func (s *sniffer) shiftedName(header sampleRow, rows []sampleRow) []byte {
	rows = rows[:min(len(rows), votingRows)]
	anyFits := func(column int, fits func([]byte) bool) bool {
		return slices.ContainsFunc(rows, func(row sampleRow) bool { return column < len(row.cells) && fits(row.cells[column]) })
	}
	for column, name := range header.cells {
		name = trim(name)
		if at := bytes.IndexByte(name, '"'); at > 0 && at < len(name)-1 && isFilled(name[at-1:at]) && isFilled(name[at+1:at+2]) {
			return name
		}
		for _, e := range expectations {
			if column > 0 && e.name.Match(name) && anyFits(column, isFilled) && !anyFits(column, e.fits) && anyFits(column+1, e.fits) {
				return name
			}
		}
	}
	return nil
}
