package infer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/nested"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
)

// convertText is Convert for the types whose values are bytes.
func (r *Reading) convertText(dst, cells *vector.Vector, bad []int) []int {
	if r.typ.IsNested() {
		return r.convertNested(dst, cells, bad)
	}
	r.borrow(dst, cells)
	if r.typ.Kind == types.String && !r.codes {
		return bad
	}
	var c cell.Cell
	for i := range cells.Len() {
		text, fits := cells.Bytes(i), true
		switch {
		case r.codes:
			r.rules.Parse(&c, text)
			fits = isCode(&c)
		case dst.IsNull(i):
			dst.Spans[i] = vector.Span{}
		case r.typ.Kind == types.Binary:
			value, err := types.Parse(r.typ, string(text))
			dst.Set(i, value)
			fits = err == nil
		default:
			fits = len(text) <= int(r.typ.Length) || utf8.RuneCount(text) <= int(r.typ.Length)
		}
		if !fits {
			dst.Spans[i] = vector.Span{}
			dst.SetNull(i)
			bad = append(bad, i)
		}
	}
	return bad
}

// pageCanon is the buffers of convertWholePage.
type pageCanon struct {
	nested.Canon
	spans []vector.Span
}

var pageCanons memory.Pool[pageCanon]

// convertWholePage reports false if the page must be taken a cell at a time, as it must if one does not fit.
func (r *Reading) convertWholePage(dst, cells *vector.Vector) bool {
	c := pageCanons.Get()
	defer pageCanons.Put(c)
	if c.Refuses = nil; !r.declared {
		c.Refuses = func(member []byte) bool { return rounds(types.Of(types.Double), member) }
	}
	c.spans = append(c.spans[:0], cells.Spans...)
	for i := range c.spans {
		if r.rules.IsNullWord(cells.Bytes(i)) {
			c.spans[i] = vector.Span{}
		}
	}
	if !c.Rewrite(dst, r.typ, c.spans, cells.Data) {
		return false
	}
	dst.Data = bytes.Clone(dst.Data)
	return true
}

func (r *Reading) convertNested(dst, cells *vector.Vector, bad []int) []int {
	if r.convertWholePage(dst, cells) {
		return bad
	}
	dst.Reset(r.typ, cells.Len())
	var value []byte
	most := limits.RowText.Bytes()
	for i := range dst.Spans {
		err := errLongPage
		if len(dst.Data) <= most {
			value, err = r.nestedValue(value[:0], cells.Bytes(i))
		}
		if err != nil {
			bad = append(bad, i)
		}
		if err != nil || len(value) == 0 || types.IsJSONNull(value) {
			dst.Set(i, types.NullValue)
		} else {
			dst.SetBytes(i, value)
		}
	}
	return bad
}

// pastLimit is an error whose limit is named when it is printed.
type pastLimit struct {
	format string
	limit  limits.Size
}

func (e pastLimit) Error() string { return fmt.Sprintf(e.format, e.limit) }

// Since every field of a STRUCT is spelled out, a little text can stand for a lot.
var (
	errLongValue error = pastLimit{"with all of its fields it is past %v", limits.Row}
	errLongPage  error = pastLimit{"with all of their fields, it and the values near it are past %v; declare a MAP or STRING", limits.RowText}
)

// nestedValue appends the canonical JSON of a cell, or nothing if it is null.
func (r *Reading) nestedValue(dst, text []byte) (_ []byte, err error) {
	if text = bytes.TrimSpace(text); len(text) == 0 || r.rules.IsNullWord(text) {
		return dst, nil
	}
	switch dst, err = types.AppendCanonical(dst, r.typ, text); {
	case err != nil:
	case len(dst) > vector.BatchBytes && len(dst) > limits.Row.Bytes():
		err = errLongValue
	case !r.declared && hasDouble(r.typ) && rounds(r.typ, text):
		err = errors.New("a number in it has more digits than a DOUBLE keeps")
	}
	return dst, err
}

func hasDouble(t types.Type) bool {
	return t.Kind == types.Double || slices.ContainsFunc(t.Fields(), func(f types.Field) bool { return hasDouble(f.Type) })
}

// rounds reports whether JSON that fits a type has a number which a DOUBLE in it would change.
func rounds(t types.Type, text []byte) bool {
	if t.Kind == types.Double {
		var n cell.Number
		return n.Parse(bytes.Trim(text, `"`)) && n.IsFinite() && n.Value().Fidelity() == cell.Lossy
	}
	if !t.IsNested() || types.IsJSONNull(text) {
		return false
	}
	for key, member := range types.Members(text) {
		field := len(t.Fields()) - 1
		if t.Kind == types.Struct {
			field = t.FindField(string(key))
		}
		if rounds(t.Fields()[field].Type, member) {
			return true
		}
	}
	return false
}

// explainText says why a cell does not fit a type of bytes, or returns "".
func (r *Reading) explainText(text []byte) string {
	switch {
	case r.typ.IsNested():
		_, err := r.nestedValue(nil, text)
		return fmt.Sprintf("%.80q does not fit %.200s: %v", text, r.typ, cmp.Or(err, errLongPage))
	case r.typ.Kind == types.Binary:
		return fmt.Sprintf(`%.80q is not BINARY: write a backslash, and each byte outside ASCII, as \xHH`, text)
	case r.typ.Length > 0:
		return fmt.Sprintf("%.80q has %d characters, too many for %s", text, utf8.RuneCount(text), r.typ)
	}
	return ""
}
