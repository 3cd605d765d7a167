package csv

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
)

// footerRows is how many rows at the end are searched for totals: the row itself and any footnotes below it.
const footerRows = 5

// totalsLabel matches the usual words for a total. Its group holds any text that follows.
var totalsLabel = regexp.MustCompile(`(?s)^[*\s]*(?:(?:grand|sub|net|overall|report)[ -]?)?` +
	`(?:totals?|totale|totales|totaal|totalt|totaux|total général|sum|summe|summa|suma|somme|soma|gesamt|gesamtsumme|` +
	`gesamtergebnis|insgesamt|razem|celkem|yhteensä|toplam|итого|всего|合計|合计|総計|总计|합계)[:*.\s]*(?:$|[\s:(](.*))`)

var (
	// rowCountLine is how psql, sqlcmd and SQL*Plus end their output.
	rowCountLine  = regexp.MustCompile(`^(?:\(\d+ rows?(?: affected)?\)|\d+ rows? selected\.)\s*$`)
	footnoteLabel = regexp.MustCompile(`^(?i:(?:data )?sources?|(?:foot)?notes?|quelle|fuente|fonte|bron|last updated) ?:|^©`)
)

// footerStart returns where the rows of the last block end.
func (r *Reader) footerStart(b *Block) (int, error) {
	if b.startOf(len(b.text)) < len(b.text) {
		return len(b.text), nil // a quote is open, and what it swallowed is no footer
	}
	if skip := r.options.SkipFooter; skip.Given {
		if skip.Value > 0 {
			r.note("skipped up to %s at the end", count(skip.Value, "row"))
		}
		return r.rowsBefore(b, len(b.text), skip.Value), nil
	}
	if last := r.rowsBefore(b, len(b.text), 1); rowCountLine.Match(b.text[last:]) {
		r.note("skipped the count of rows on line %d", b.lineAt(last))
		return last, nil
	}
	if len(r.Layout.Names) == 1 {
		return len(b.text), nil
	}
	start := r.rowsBefore(b, len(b.text), footerRows)
	tail := parseSample(&Block{text: slices.Clone(b.text[start:])}, r.Layout.Dialect, true)
	for i, row := range slices.Backward(tail) {
		if row.err != nil {
			break
		}
		if row.filled() == 1 && lookOf(row.cells[row.firstFilled()]) == Word {
			continue // a footnote, if there are totals above it
		}
		if isTotals, err := r.judgeTotals(b, start+row.start, row, len(tail)-1-i); isTotals || err != nil {
			return start + row.start, err
		}
		if i+1 < len(tail) && tail[i+1].afterBlank {
			if notes := tail[i+1]; footnoteLabel.Match(notes.cells[notes.firstFilled()]) {
				r.note("skipped the footnotes from line %d", b.lineAt(start+notes.start))
				return start + notes.start, nil
			}
			r.note("loaded line %d as data, though it may be a footnote", b.lineAt(start+tail[i+1].start))
		}
		break
	}
	return len(b.text), nil
}

// judgeTotals decides on the closing row, which starts at a position of the last
// block. It is dropped only if both its label and its arithmetic say that it
// holds totals. If just one of them does, the user has to say.
func (r *Reader) judgeTotals(b *Block, start int, row sampleRow, footnotes int) (bool, error) {
	labelAt := row.firstFilled()
	if labelAt < 0 || len(row.cells) != r.Layout.fields {
		return false, nil
	}
	label := totalsLabel.FindStringSubmatch(fold(row.cells[labelAt]))
	if label == nil && (labelAt == 0 || lookOf(row.cells[labelAt]) != Number) {
		return false, nil
	}
	if label == nil {
		labelAt = 0
	}
	tally := newTally(row.cells[:len(r.Layout.Names)], labelAt, amount)
	if len(tally.columns) == 0 || labelAt >= len(r.Layout.Names) {
		return false, nil
	}
	if complete, err := r.addUp(tally, b.Offset+int64(start)); !complete || tally.rows == 0 {
		return false, err
	}
	line, exact := b.lineAt(start), label != nil && label[1] == ""
	mayAddUp := tally.partial && (label != nil || !slices.ContainsFunc(row.cells, func(cell []byte) bool { return lookOf(cell) == Word }))
	switch adds := !tally.labelRecurs && tally.addsUp() && (exact || tally.rows > 1); {
	case label != nil && adds:
		r.note("skipped the totals on line %d", line)
		if footnotes > 0 {
			r.note("skipped %s below the totals", count(footnotes, "row"))
		}
		return true, nil
	case adds, (exact || mayAddUp) && !tally.labelRecurs:
		return false, badLine(line, "the closing row may hold totals; set skip_footer to %d to leave it out, or to 0 to load it", footnotes+1)
	case label != nil:
		r.note("loaded line %d as data, though it is labelled as a total", line)
	}
	return false, nil
}

// addUp reads the rows before an offset again. It reports false at a fault that ends the
// reading, which the load will come upon by itself.
func (r *Reader) addUp(t *tally, end int64) (complete bool, err error) {
	text, err := newStream(r.open(), r.options.Encoding)
	if err == nil {
		err = text.skipTo(r.body.Offset)
	}
	if err != nil {
		return false, err
	}
	again := Reader{Layout: r.Layout, options: Options{SkipFooter: Given(0)}, hints: Hints{BlockBytes: stepBytes}, text: text}
	var block Block
	var scanner Scanner
	for !again.done && text.offset < end && !t.labelRecurs {
		if err := again.Next(&block); err != nil {
			return false, err
		}
		block.text = block.text[:min(int64(block.Length), end-block.Offset)]
		scanner.Reset(&block, r.Layout)
		if !t.addBlock(&scanner) {
			return false, nil
		}
	}
	return true, nil
}

func (r *Reader) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// tally compares the numbers of the closing row with the sums of their columns.
type tally struct {
	number      func(cell []byte, decimalMark byte) (float64, bool)
	label       string
	labelAt     int
	labelRecurs bool // so it is one of its column's values, as in a table of statistics
	partial     bool // a bad record is missing from the sums, so they cannot clear the row
	rows        int
	columns     []columnSum
}

// columnSum is kept for each decimal mark, as the file's is not known here.
type columnSum struct {
	column       int
	mark         byte
	claimed, sum float64
}

func newTally(cells [][]byte, labelAt int, number func([]byte, byte) (float64, bool)) *tally {
	t := &tally{number: number, labelAt: labelAt}
	for column, cell := range cells {
		if column == labelAt {
			t.label = fold(cell)
		}
		for _, mark := range []byte(".,") {
			if claimed, ok := number(cell, mark); ok {
				t.columns = append(t.columns, columnSum{column: column, mark: mark, claimed: claimed})
			}
		}
	}
	return t
}

func (t *tally) addBlock(s *Scanner) (wellFormed bool) {
	for !t.labelRecurs {
		rows, err := s.NextPage(sampleRows)
		if BadRecord(err) != nil {
			t.partial = true
		} else if rows == 0 || err != nil {
			return err == nil
		}
		t.rows += rows
		for _, row := range s.rows {
			rec := row.record()
			t.labelRecurs = t.labelRecurs || bytes.EqualFold(trim(s.value(&rec, t.labelAt)), []byte(t.label))
			for i := range t.columns {
				c := &t.columns[i]
				if value, ok := t.number(s.value(&rec, c.column), c.mark); ok {
					c.sum += value
				}
			}
		}
	}
	return true
}

// addsUp asks for one column only, because others may hold averages. It allows for the rounding of floats.
func (t *tally) addsUp() bool {
	return slices.ContainsFunc(t.columns, func(c columnSum) bool {
		return c.claimed != 0 && math.Abs(c.sum-c.claimed) <= 1e-9*math.Abs(c.claimed)
	})
}
