package csv

import (
	"bytes"
	"cmp"
	"slices"

	"example.com/tablefs/format/charset"
	"example.com/tablefs/internal/fault"
)

// Bare says that the text is not a file but rows of the table's columns, in
// order. Nothing about its layout is guessed, and it has no title or footer.
type Bare struct {
	FirstLine int64 // for messages
	// NameIsValue keeps a line that equals the header, as a lone column of text may hold its own name.
	NameIsValue bool
}

// dialect is the punctuation that the options give, with the separator that they may leave open.
func (o *Options) dialect(separator byte) Dialect {
	d := Dialect{Separator: separator, Quote: '"', Escape: o.Escape.Value}
	if o.Quote.Given {
		d.Quote = o.Quote.Value
	}
	if d.Escape == d.Quote {
		d.Escape = 0
	}
	d.Dump = d.Escape == '\\' && (mayBeDump(separator) || d.Quote == 0)
	return d
}

func (o *Options) bareDialect() Dialect { return o.dialect(cmp.Or(o.Delimiter.Value, ',')) }

func (d Dialect) check() error {
	if d.Separator == d.Quote || d.Separator == d.Escape {
		return fault.Invalid.Errorf("the delimiter %q cannot also be the quote or the escape", d.Separator)
	}
	return nil
}

func (r *Reader) setBareLayout(bare *Bare) error {
	names := r.hints.Columns
	r.line, r.options.SkipFooter = bare.FirstLine, Given(0)
	r.Layout = &Layout{
		Dialect: r.options.bareDialect(), Names: names, Line: r.line,
		fields: len(names), bare: true,
	}
	header := make([][]byte, len(names))
	for i, name := range names {
		header[i] = []byte(name)
	}
	r.Layout.headers = newRepeatedHeaders()
	if !bare.NameIsValue && slices.ContainsFunc(header, func(name []byte) bool { return lookOf(name) <= Word }) {
		r.Layout.headers.add(header)
	}
	return r.Layout.check()
}

// skips reports whether a record is too blank to be a row. Among bare rows, "," is two nulls.
func (l *Layout) skips(record []byte) bool {
	if l.bare {
		return len(record) == 0
	}
	return l.isBlank(record, len(l.Names) == 1)
}

// WholeRows returns how many bytes of bare rows are followed by their line end.
func (o *Options) WholeRows(text []byte) int {
	dialect := o.bareDialect()
	if !dialect.Dump && (dialect.Quote == 0 || bytes.IndexByte(text, dialect.Quote) < 0) {
		return bytes.LastIndexAny(text, "\r\n") + 1
	}
	b := spareSampleBlocks.Get()
	defer spareSample(b)
	b.text = append(b.text[:0], text...)
	var x indexer
	x.start(b, dialect)
	x.finish()
	return b.startOf(len(text))
}

// TrimMark drops a byte-order mark from the start of bare rows. It refuses text
// that cannot be cut into rows, or joined to other rows, without being decoded.
func (o *Options) TrimMark(text []byte) ([]byte, error) {
	actual, mark := charset.Of(text, o.Encoding)
	switch {
	case !o.Encoding.HasPlainLines():
		return nil, fault.Invalid.Errorf("rows in %s cannot be streamed; drop them as a file, or change the table's encoding", o.Encoding)
	case mark > 0 && (actual.Converts() || o.Encoding.Converts()):
		return nil, fault.BadData.Errorf("the byte-order mark says that the text is not %s; convert it, or drop it as a file", o.Encoding)
	}
	return text[mark:], nil
}
