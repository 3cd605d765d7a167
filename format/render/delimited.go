package render

import (
	"bytes"
	"strings"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
)

// Delimited is like CSV, with some options and another default delimiter.
func Delimited(schema types.Schema, o Options, usualDelimiter byte) (Style, error) {
	d := &dialect{Options: o, names: schema.Names(), delimiter: usualDelimiter, quote: quote}
	if o.layout.Delimiter.Given {
		d.delimiter = o.layout.Delimiter.Value
	}
	if o.layout.Quote.Given {
		d.quote = o.layout.Quote.Value
	}
	switch {
	case d.delimiter == d.quote:
		return Style{}, fault.Invalid.Errorf("the delimiter and the quote are both %q; change one", d.quote)
	case o.null != "" && kernel.QuotingOf(o.null, d.delimiter, d.quote) != kernel.Bare:
		return Style{}, fault.Invalid.Errorf("null cannot be %q, which holds the delimiter or the quote", o.null)
	case len(schema) == 0:
		return Style{}, nil
	}
	s := d.style(string(d.delimiter), d.spell)
	s.MayFail = d.quote == 0 || o.charset.Converts()
	if len(schema) == 1 && o.null == "" && d.quote != 0 {
		s.Null = string([]byte{d.quote, d.quote}) // most readers skip an empty line
	}
	err := s.setHeader(&d.Options, d.names)
	if d.delimiter == delimiter && d.quote == quote && o.null == "" && !o.crlf && !o.charset.Converts() && o.dates == nil && !o.decimalComma {
		return Style{Header: s.Header}, err
	}
	return s, err
}

// dialect is the rules for the fields of one result.
type dialect struct {
	Options
	names            []string
	delimiter, quote byte // quote is 0 for none
}

func (d *dialect) style(between string, spell spellFunc) Style {
	s := Style{Before: make([]string, len(d.names)), End: d.lineEnd(), Null: d.null, spell: spell, charset: d.charset}
	for i := 1; i < len(s.Before); i++ {
		s.Before[i] = between
	}
	return s
}

// leavesAlone reports whether every value of a type that is not text is printed as in CSV.
func (d *dialect) leavesAlone(t types.Type) bool {
	const punctuation = "+-.: "
	if t.IsText() || t.IsTime() && d.dates != nil || d.decimalComma && (t.Scale > 0 || t.Kind == types.Double) {
		return false
	}
	mayBeValue := strings.ContainsAny(d.null, "0123456789") || d.null != "" && strings.Contains(" true false NaN inf -inf ", " "+d.null+" ")
	return !mayBeValue && strings.IndexByte(punctuation, d.delimiter) < 0 && strings.IndexByte(punctuation, d.quote) < 0
}

func (d *dialect) spell(b *spellBuffers, column int, v *vector.Vector) (_ *vector.Vector, err error) {
	if d.leavesAlone(v.Type) {
		return v, nil
	}
	b.cells.options = &d.Options
	v = b.cells.Text(v)
	if entries := v.Dictionary; entries != nil && entries.Len()*4 < v.Len() && d.classify(b, entries) || d.classify(b, v) {
		return v, nil
	}
	return b.speller.each(v, func(dst []byte, row int) []byte {
		text, needs := v.Bytes(row), b.quoting[row]
		switch {
		case needs == kernel.Bare:
			return append(dst, text...)
		case d.quote == 0:
			err = fault.Invalid.Errorf("%.60q in column %q needs quotes, since it holds the delimiter or a line break, or reads as null; "+
				"remove quote=none, or set another delimiter or null", text, d.names[column])
		case needs == kernel.Escaped:
			text = bytes.ReplaceAll(text, []byte{d.quote}, []byte{d.quote, d.quote})
		}
		return append(append(append(dst, d.quote), text...), d.quote)
	}), err
}

// classify fills b.quoting, and reports whether all values are bare.
func (d *dialect) classify(b *spellBuffers, v *vector.Vector) bool {
	b.quoting = vector.Resize(b.quoting, v.Len())
	mark := d.quote
	if mark == 0 {
		mark = d.delimiter
	}
	kernel.ClassifyQuoting(b.quoting, v.Spans, v.Data, d.delimiter, mark)
	var needs kernel.Quoting
	for row, span := range v.Spans {
		switch {
		case v.IsNull(row):
			continue
		case span.Len() == len(d.null) && string(v.Bytes(row)) == d.null:
			b.quoting[row] = kernel.Quoted
		case span.Len() == 0 && d.quote == 0:
			b.quoting[row] = kernel.Bare
		}
		needs |= b.quoting[row]
	}
	return needs == kernel.Bare
}
