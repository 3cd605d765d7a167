package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"example.com/tablefs/format/csv/totals"
	"example.com/tablefs/format/vector"
)

// ErrNeedsReview says that some lines may not be rows, which only the whole file can tell. Read it again with Hints.Review.
var ErrNeedsReview = errors.New("the file may hold totals or titles among its rows")

const (
	// A file of up to so many lines is always reviewed, and a longer one if these rows at its edges give reason.
	shortLines         = 100
	headRows, tailRows = 20, 12
	// mostRemarks bounds a legend.
	mostRemarks = 1000
)

// review is a slow reading of every record, which finds those that are summaries or remarks.
type review struct {
	layout    *Layout
	keepsRows bool // skip_footer is 0
	finder    *totals.Finder
	cells     [][]byte
	// Whether a blank line precedes the next record, and the last one. If both, the file is just double-spaced.
	blank, wasBlank bool

	remarks []remark // since the last row
	titles  []totals.Place
}

func (r *Reader) newReview() *review {
	return &review{layout: r.Layout, keepsRows: r.options.SkipFooter == Given(0), finder: totals.NewFinder(r.Layout.looks, r.Layout.named)}
}

// addText reads from the first row to the footer. It reports false at a fault that
// ends the reading, which the load will come upon by itself.
func (v *review) addText(text *stream, line int64, skipFooter Setting[int]) (complete bool, err error) {
	again := Reader{Layout: v.layout, options: Options{SkipFooter: skipFooter}, hints: Hints{BlockBytes: stepBytes}, text: text, line: line, reviewed: true}
	b := spareSampleBlocks.Get()
	defer spareSample(b)
	for complete = true; !again.done; {
		if err := again.Next(b); err != nil {
			if _, malformed := errors.AsType[*Error](err); !malformed {
				return false, err
			}
			return false, nil
		}
		complete = complete && v.addBlock(b, len(b.text))
	}
	return complete, nil
}

func (v *review) addBlock(b *Block, end int) (complete bool) {
	tools := spareSampleTools.Get()
	defer spareSampleTools.Put(tools)
	c := &tools.checker
	c.reset(b, v.layout.Dialect)
	for rec := (record{}); c.start < end; c.forget() {
		if !c.next(&rec) {
			return false
		}
		var err *Error
		if c.isSuspect(&rec) {
			if err = c.check(&rec); err != nil && err.Record == (Span{}) {
				return false
			}
		}
		if v.layout.skips(b.text[rec.start:rec.end]) {
			v.blank = true
		} else if v.layout.headers.match(&c.records, &rec) == notRepeated {
			v.add(&c.records, &rec, err == nil)
			v.blank, v.wasBlank = false, v.blank
		}
	}
	return true
}

func (v *review) add(records *records, rec *record, wellFormed bool) {
	b := records.block
	v.cells = vector.Resize(v.cells, rec.fields)
	for field := range v.cells {
		v.cells[field] = records.value(rec, field)
	}
	text, offset, line := b.text[rec.start:rec.end], b.Offset+int64(rec.start), b.lineAt(rec.start)
	if r, is := v.layout.asRemark(v.cells); is && len(v.remarks) < mostRemarks && (!v.keepsRows || !r.padded || len(v.remarks) > 0 || isExplanation(text)) {
		text = bytes.TrimRight(text, string(v.layout.Separator))
		r.offset, r.line, r.text, r.afterBlank = offset, line, bytes.Clone(text[:min(len(text), 4*totals.QuotedLength)]), v.blank && !v.wasBlank
		v.remarks = append(v.remarks, r)
		return
	}
	v.takeTitles()
	if !wellFormed || rec.fields != v.layout.fields {
		v.finder.Miss()
	} else if !v.keepsRows {
		v.finder.Add(v.cells, text, offset, line)
	}
}

func (r remark) place() totals.Place {
	return totals.Place{Offset: r.offset, Line: r.line, Text: string(r.text)}
}

// takeTitles judges the remarks that are no legend.
func (v *review) takeTitles() {
	for _, r := range v.remarks {
		if v.layout.isTitle(r) {
			if len(v.titles) > 0 {
				r.text = nil // only the first is quoted
			}
			v.titles = append(v.titles, r.place())
		} else if !r.padded {
			v.finder.Miss()
		}
	}
	v.remarks = v.remarks[:0]
}

// reviewAll reads the rest of a stream that is at the first row, and concludes.
func (r *Reader) reviewAll(text *stream) error {
	v := r.newReview()
	complete, err := v.addText(text, r.body.Line, r.options.SkipFooter)
	r.conclude(v, complete)
	return err
}

// reviewAtEnd is given the last block, and where its rows end.
func (r *Reader) reviewAtEnd(b *Block, end int) error {
	if lines := r.line + r.indexer.lines - r.body.Line; lines > shortLines && !r.edgesSuggestReview(b, end, lines) {
		return nil
	}
	if b.Offset == r.body.Offset {
		v := r.newReview()
		r.conclude(v, v.addBlock(b, end))
		return nil
	}
	text, err := r.reopen()
	if err == nil {
		err = r.reviewAll(text)
	}
	if err == nil && len(r.omitted) > 0 && r.omitted[0] < b.Offset {
		return ErrNeedsReview
	}
	return err
}

func (r *Reader) edgesSuggestReview(b *Block, end int, lines int64) bool {
	var tail [][][]byte
	for _, row := range r.parseRows(b.text[r.rowsBefore(b, end, tailRows):end]) {
		if _, is := r.Layout.asRemark(row.cells); is && (row.afterBlank || len(tail) == 0) {
			return true
		} else if row.err == nil && len(row.cells) == r.Layout.fields && !is {
			tail = append(tail, row.cells)
		}
	}
	return r.options.SkipFooter != Given(0) && totals.Edges(r.Layout.looks, r.Layout.named, r.head, tail, lines)
}

func (r *Reader) parseRows(text []byte) []sampleRow {
	return parseSample(&Block{text: slices.Clone(text)}, r.Layout.Dialect, true)
}

// conclude settles which records are left out, and which row, if any, the user has to judge.
func (r *Reader) conclude(v *review, complete bool) {
	var verdict totals.Verdict
	var legend []totals.Place
	closing := slices.Clone(v.remarks)
	if complete {
		verdict = v.finder.Finish()
		if len(closing) > 0 && (r.Layout.isLegend(closing) || verdict.EndsInSummary && !slices.ContainsFunc(closing, func(r remark) bool { return r.padded && !r.lone })) {
			for _, remark := range closing {
				legend = append(legend, remark.place())
			}
			v.remarks = nil
		}
	}
	v.takeTitles()
	r.reviewed = true
	r.omit(v.titles, "the title on", "titles", "")
	r.omit(verdict.Summaries, "the totals on", "rows of totals", "; skip_footer=0 would keep such rows")
	r.omit(legend, "the footnotes from", "lines of footnotes", "")
	slices.Sort(r.omitted)
	if len(closing) > 0 && closing[0].afterBlank && !slices.Contains(r.omitted, closing[0].offset) {
		r.note("loaded line %d as data, though it may be a footnote", closing[0].line)
	}
	r.ask(verdict, len(closing))
}

func (r *Reader) omit(places []totals.Place, one, several, advice string) {
	for _, place := range places {
		r.omitted = append(r.omitted, place.Offset)
	}
	switch {
	case len(places) == 1:
		r.note("skipped %s line %d, %s%s", one, places[0].Line, quote(places[0].Text), advice)
	case len(places) > 1:
		r.note("skipped %d %s from line %d, such as %s%s", len(places), several, places[0].Line, quote(places[0].Text), advice)
	}
}

func quote[S string | []byte](text S) string { return fmt.Sprintf("%.*q", totals.QuotedLength, text) }

// ask sets the refusal for a doubtful row, unless a property has already spoken of that end of the file.
func (r *Reader) ask(v totals.Verdict, footnotes int) {
	switch {
	case v.TooMany:
		r.refuse(v.Summaries[0], "the file has more rows of totals than can be told from its data; remove them, or set skip_footer to 0 to load them")
	case v.Hidden != nil:
		r.refuse(*v.Hidden, "the rows come to several times this total, so some must be subtotals; export the file without them, "+
			"or set skip_footer to 0 to load every row")
	case v.Opening != nil && !r.options.HeaderRows.Given && r.Layout.HasHeader:
		r.refuse(*v.Opening, "the first row may hold totals; set header to %d to leave it out, or to %d to load it", r.headerRows+1, r.headerRows)
	case v.Closing != nil && !r.options.SkipFooter.Given:
		r.refuse(*v.Closing, "the closing row may hold totals; set skip_footer to %d to leave it out, or to 0 to load it", footnotes+1)
	default:
		for _, doubtful := range []*totals.Place{v.Opening, v.Closing} {
			if doubtful != nil {
				v.Kept = append(v.Kept, *doubtful)
			}
		}
		if n := len(v.Kept); n == 1 {
			r.note("loaded line %d as data, though it may hold totals", v.Kept[0].Line)
		} else if n > 1 {
			r.note("loaded %d rows, such as line %d, as data, though they may hold totals", n, v.Kept[n-1].Line)
		}
	}
}

func (r *Reader) refuse(at totals.Place, format string, args ...any) {
	r.refusal, r.refusedAt = badLine(at.Line, format, args...), at.Offset
}
