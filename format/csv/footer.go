package csv

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"unicode"
)

// rowCountLine is how psql, sqlcmd, SQL*Plus and pg_dump end their output.
var rowCountLine = regexp.MustCompile(`^(?:\(\d+ rows?(?: affected)?\)|\d+ rows? selected\.|\\\.)\s*$`)

// footerStart returns where the rows of the last block end.
func (r *Reader) footerStart(b *Block) (end int, err error) {
	end = len(b.text)
	if b.startOf(end) < end || r.Layout.bare {
		return end, nil // a quote is open, and what it swallowed is no footer
	}
	if skip := r.options.SkipFooter; skip.Given {
		end = r.rowsBefore(b, end, skip.Value)
		err = r.checkTrailer(b, end)
	} else if last := r.rowsBefore(b, end, 1); rowCountLine.Match(b.text[last:]) {
		what := "count of rows"
		if b.text[last] == '\\' {
			what = "end of the dump"
		}
		r.note("skipped the %s on line %d, %s", what, b.lineAt(last), quote(trim(b.text[last:])))
		end = last
	}
	if err == nil && !r.reviewed && len(r.Layout.Names) > 1 {
		err = r.reviewAtEnd(b, end)
	}
	return end, err
}

// checkTrailer refuses to skip a row of data where earlier files had something else, as this one may have been cut short.
func (r *Reader) checkTrailer(b *Block, start int) error {
	skipped := r.parseRows(b.text[start:])
	if len(skipped) == 0 {
		return nil
	}
	first := skipped[0]
	line, text := b.lineAt(start+first.start), quote(trim(b.text[start+first.start:start+first.next]))
	if len(skipped) == 1 {
		r.note("skipped 1 row at the end, %s", text)
	} else {
		r.note("skipped %s at the end, starting with %s", count(min(len(skipped), r.options.SkipFooter.Value), "row"), text)
	}
	if r.Trailer = outline(first); r.hints.Trailer == "" || r.hints.Trailer == r.Trailer || !r.Layout.looksLikeData(first) {
		return nil
	}
	v := r.newReview()
	again, err := r.reopen()
	if err == nil {
		_, err = v.addText(again, r.body.Line, Given(len(skipped)-1))
	}
	if err != nil || v.finder.Finish().MayEndInSummary {
		return err
	}
	return badLine(line, "%s looks like data, unlike what skip_footer left out of earlier files, so this file may have been cut short; "+
		"if it is whole, set skip_footer to %d", text, len(skipped)-r.countData(skipped))
}

func (r *Reader) countData(rows []sampleRow) (n int) {
	for n < len(rows) && r.Layout.looksLikeData(rows[n]) && outline(rows[n]) != r.hints.Trailer {
		n++
	}
	return n
}

// outline is what stays the same in a feed's trailer from file to file: its number of fields, and its label without the digits.
func outline(row sampleRow) string {
	label := ""
	if at := row.firstFilled(); at >= 0 {
		label = strings.Join(strings.FieldsFunc(fold(row.cells[at]), unicode.IsDigit), "")
	}
	return fmt.Sprintf("%d %d %x", len(row.cells), row.firstFilled(), crc32.ChecksumIEEE([]byte(label))) // so that no text is kept
}

func (l *Layout) looksLikeData(row sampleRow) bool {
	if row.err != nil || len(row.cells) != l.fields {
		return false
	}
	if _, is := l.asRemark(row.cells); is {
		return false
	}
	for column, usual := range l.looks {
		if look := lookOf(row.cells[column]); usual > Word && look != Empty && look != usual {
			return false
		}
	}
	return true
}
