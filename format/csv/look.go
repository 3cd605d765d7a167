package csv

import (
	"bytes"

	"example.com/tablefs/format/cell"
)

// Look is what a cell appears to hold, judged alone. It tells a header, units and totals from data.
type Look = cell.Look

// The looks that a layout tells apart.
const (
	Empty   = cell.Empty // also a word that stands for null
	Word    = cell.Text
	Number  = cell.Numeric
	Boolean = cell.Boolean
	Date    = cell.Date
)

func lookOf(text []byte) Look {
	switch look := cell.Classify(text); look {
	case cell.NullWord:
		return Empty
	case cell.Code:
		return Number
	default:
		return look
	}
}

func isUnit(text []byte) bool { return cell.IsUnit(text) }

// describe notes what each column of the rows at the top mostly holds, and returns copies of those rows.
func (s *sniffer) describe(layout *Layout, data []sampleRow) (head [][][]byte) {
	var rows []sampleRow
	named := 0
	for _, row := range data {
		if len(rows) < headRows && row.err == nil && len(row.cells) == layout.fields && (row.filled() > 1 || lookOf(row.cells[0]) != Word) {
			rows = append(rows, row)
			if head = append(head, cloneCells(row.cells)); isFilled(row.cells[0]) {
				named++
			}
		}
	}
	layout.named, layout.looks = 2*named > len(rows), make([]cell.Look, len(layout.Names))
	for column := range layout.looks {
		switch p := s.profile(rows, column); {
		case p.values+p.looks[Word] == 0:
		case p.values <= p.looks[Word]:
			layout.looks[column] = cell.Text
		case 2*p.looks[Number] > p.values:
			layout.looks[column] = cell.Numeric
		case 2*p.looks[Date] > p.values:
			layout.looks[column] = cell.Date
		default:
			layout.looks[column] = cell.Boolean
		}
	}
	layout.startsTyped = len(layout.looks) > 1 && layout.looks[0] > cell.Text
	return head
}

// cloneCells keeps only the start of a long text, which is no number and no label either way.
func cloneCells(cells [][]byte) [][]byte {
	const longest = 4 << 10
	clones := make([][]byte, len(cells))
	for i, original := range cells {
		clones[i] = original[:min(len(original), longest)]
	}
	text := bytes.Join(clones, nil)
	for i, original := range clones {
		clones[i], text = text[:len(original)], text[len(original):]
	}
	return clones
}
