package csv

import (
	"bytes"
	"regexp"
	"slices"
	"unicode"

	"example.com/tablefs/format/cell"
)

var (
	footnoteLabel = regexp.MustCompile(`^\W*(?i:(?:data )?sources?|(?:foot)?notes?|legend|disclaimer|quelle|fuente|fonte|bron|last updated) ?:|^©`)
	sectionWord   = regexp.MustCompile(`(?i)\b(?:(?:pending|posted|cleared|completed) (?:transactions|items|activity)|continued|page \d+ of \d+)\b`)
)

// remark is a record that has words and no values: the title of a section, a legend, or a row that has lost its values.
type remark struct {
	offset, line int64
	text         []byte
	afterBlank   bool
	lone         bool // only its first field is filled
	padded       bool // it has the fields of a row, so it could be loaded
}

// asRemark reports whether a record is one. In a table of text, all that has the right number of fields is a row.
func (l *Layout) asRemark(cells [][]byte) (r remark, is bool) {
	row := sampleRow{cells: cells}
	first := row.firstFilled()
	r.padded, r.lone = len(cells) == l.fields, row.filled() == 1
	if first < 0 || len(l.Names) == 1 || r.padded && !r.lone && cells[first][0]-'0' <= 9 || lookOf(cells[first]) != Word || !bytes.ContainsFunc(cells[first], unicode.IsLetter) {
		return r, false
	}
	misplaced := false
	for column, text := range cells {
		typed := column < len(l.looks) && l.looks[column] > cell.Text
		if !typed && r.padded {
			continue
		}
		look := lookOf(text)
		if look > Word && (typed || column == 1 && !bytes.HasPrefix(text, []byte(" "))) {
			return r, false
		}
		misplaced = misplaced || typed && look == Word
	}
	return r, r.lone || !r.padded || misplaced
}

func (r remark) words() [][]byte { return bytes.Fields(r.text) }

// isExplanation matches a footnote, and a line of a legend such as P: power in W.
func isExplanation(text []byte) bool {
	return footnoteLabel.Match(text) || bytes.Contains(text, []byte(": "))
}

// isProse reports whether a line is plainly no row, not even one that is short or has only a name.
func (l *Layout) isProse(r remark) bool {
	const phrase, sentence = 4, 8
	words := len(r.words())
	switch runsOn := bytes.Contains(r.text, []byte{l.Separator, ' '}) && !l.Spaced; {
	case footnoteLabel.Match(r.text):
		return true
	case !r.lone && (r.padded || !runsOn):
		return false
	case isExplanation(r.text), words >= sentence:
		return true
	}
	return !r.padded && words > 1 || l.startsTyped && words >= phrase
}

// isLegend judges the remarks that end a file. Where they could be rows, the first or most of them must plainly not be.
func (l *Layout) isLegend(remarks []remark) bool {
	prose := 0
	for _, r := range remarks {
		if l.isProse(r) {
			prose++
		}
	}
	couldBeRows := !l.startsTyped && remarks[0].padded
	return remarks[0].afterBlank && prose > 0 && (!couldBeRows || l.isProse(remarks[0]) || 2*prose > len(remarks))
}

// isTitle judges a remark between rows. It could also be a short row, or part of a value whose line break was not quoted.
func (l *Layout) isTitle(r remark) bool {
	const longest = 6
	words := r.words()
	if !r.lone || len(words) > longest {
		return false
	}
	startsTyped, endsTyped := l.startsTyped, l.looks[len(l.looks)-1] > cell.Text
	switch {
	case r.padded && !startsTyped:
		return false
	case sectionWord.Match(r.text):
		return true
	case r.afterBlank && startsTyped:
		return !bytes.ContainsAny(words[0], "0123456789")
	}
	capitalised := len(words) > 1 && !slices.ContainsFunc(words, func(word []byte) bool {
		return len(word) > 3 && !unicode.IsUpper(bytes.Runes(word)[0]) || bytes.ContainsAny(word, "0123456789")
	}) && unicode.IsUpper(bytes.Runes(words[0])[0])
	return capitalised && startsTyped && (r.padded && len(l.looks) > 2 || !r.padded && endsTyped)
}

// withoutLegend drops from a sample the lines of prose below its table, which would outvote the rows of a short file.
func withoutLegend(rows []sampleRow) []sampleRow {
	end, lone := len(rows), 0
	for i := len(rows) - 1; i >= 2 && rows[i].filled() > 0; i-- {
		if slices.ContainsFunc(rows[i].cells, func(text []byte) bool { return lookOf(text) > Word }) {
			break
		}
		if rows[i].filled() > 1 {
			continue
		}
		lone++
		if rows[i].afterBlank && 2*lone > len(rows)-i && rows[i-1].filled() > 1 && fitsUnder(rows[i-2], rows[i-1]) && bytes.ContainsRune(rows[i].cells[0], ' ') {
			end = i
		}
	}
	return rows[:end]
}
