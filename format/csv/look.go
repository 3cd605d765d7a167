package csv

import "example.com/tablefs/format/cell"

// Look is what a cell appears to hold, judged alone. It tells a header, units and totals from data.
type Look uint8

const (
	Empty Look = iota // also a word that stands for null
	Word
	Number
	Boolean
	Date
)

var looks = [...]Look{cell.Text: Word, cell.Numeric: Number, cell.Code: Number, cell.Boolean: Boolean, cell.Date: Date}

func lookOf(text []byte) Look { return looks[cell.Classify(text)] }

func isUnit(text []byte) bool { return cell.IsUnit(text) }

func amount(text []byte, decimalMark byte) (float64, bool) {
	var n cell.Number
	if !n.Parse(trim(text)) || !n.IsFinite() {
		return 0, false
	}
	if decimalMark == cell.Marks[1] && n.Valid[1] {
		return n.Values[1].Float(n.Negative)
	}
	return n.Value().Float(n.Negative)
}
