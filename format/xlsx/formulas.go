package xlsx

import "example.com/tablefs/internal/fault"

// noResult is how Text spells a formula that was never calculated. Only rows that are left out have it.
const noResult = "(formula)"

// LeftOut is the part of a sheet that its reader skips, where a formula needs no result.
type LeftOut struct {
	Lines  int // of Text, at the start
	Footer int // rows that hold something, at the end
}

// Formula is the place of a formula. Its Row is 0 if there is none.
type Formula struct {
	Row    int
	cell   string
	filled int // the rows above it that hold something
}

// Refusal is the error for a formula that was never calculated.
func (f Formula) Refusal() error {
	return fault.BadData.Errorf("cell %s has a formula that was never calculated; open the workbook in a spreadsheet, "+
		"recalculate it (Ctrl+Shift+F9 in LibreOffice) and save it, or write values in place of formulas", f.cell)
}

// formulas finds the first formula that lacks a result, below the lines that are left out.
type formulas struct {
	// doubtful counts only if the sheet, at its end, asks to be calculated.
	certain, doubtful Formula
	filled, lastRow   int // of the rows that hold something
}

func (f *formulas) add(c *cell, kind cellKind, leftOut bool) {
	above := f.filled
	if c.row == f.lastRow {
		above--
	} else if kind != empty {
		f.filled, f.lastRow = f.filled+1, c.row
	}
	if leftOut {
		return
	}
	if f.certain.Row == 0 && kind == pending {
		f.certain = Formula{c.row, c.name(), above}
	}
	if f.doubtful.Row == 0 && (kind == pending || c.mayBePlaceholder()) {
		f.doubtful = Formula{c.row, c.name(), above}
	}
}

// inFooter returns that formula, and refuses it unless it is in one of the last rows.
func (f *formulas) inFooter(rows int, asksForCalculation bool) (Formula, error) {
	first := f.certain
	if asksForCalculation {
		first = f.doubtful
	}
	if first.Row > f.lastRow || first.Row > 0 && f.filled-first.filled > rows {
		return first, first.Refusal()
	}
	return first, nil
}
