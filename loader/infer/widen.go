package infer

import (
	"fmt"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/types"
)

// keepTime reads cells into a column that is already a date or a timestamp.
func (v *verdict) keepTime(e *evidence, c context) {
	v.readOrder(e, c)
	if r := &v.reading; !r.declared && r.typ.Kind == types.Date && e.has(localClocks) {
		r.typ = types.Of(types.Timestamp)
	}
}

// keepNumber reads cells into a column that is already a number, and widens an
// inferred type if no value, stored or new, changes. What still does not fit is
// a bad record.
func (v *verdict) keepNumber(column *types.Column, e *evidence, c context) {
	v.readMark(e, c)
	r := &v.reading
	r.unit = column.Unit
	if first := e.units[0]; first.seen() && !e.has(ownUnit) {
		if r.unit = string(first.unit); !column.Declared || !c.EmptyTable || column.Unit != "" {
			v.refuse(first.witness, unitChange(r.unit, column.Unit)+"; convert the values or load them into another table")
		}
	}
	if c.mayHoldLists(e) {
		v.refuse(e.marks.only[1], "may be a list, since few numbers have a comma; if it is a decimal comma, set decimal_mark to comma")
	}
	v.refuse(c.unsignedCredit(e, !c.EmptyTable), "may be positive or negative, since no amount is marked DR; write the amounts with signs")
	size := &e.sizes[r.mark]
	if r.declared || !r.typ.IsExact() || e.rounded.seen() && size.scale.most == 0 {
		return
	}
	if odd := v.firstCode(e, size); odd.seen() {
		v.toText(odd.text)
		v.reading.codes = true
		return
	}
	r.typ, r.capped = widen(r.typ, e, size, func() bool {
		return r.typ.Digits() <= cell.DoubleDigits || c.FitsDouble != nil && c.FitsDouble(*column)
	})
}

// firstCode returns a cell of a file whose numbers show that the column holds codes.
func (v *verdict) firstCode(e *evidence, s *size) witness {
	switch r := &v.reading; {
	case r.unit != "" || v.refused.seen():
	case r.typ.IsInteger() && !e.has(sureNumbers) && e.padded.seen():
		return e.padded
	case r.typ.IsInteger() && e.isCodes(likelyCodes):
		return e.likelyCode
	case v.subject != codes || r.rules.Literal:
	case r.typ.IsInteger() && e.has(fractions), !r.typ.IsInteger() && s.scale.used && (s.scale.varies() || s.scale.most != int(r.typ.Scale)):
		return e.units[0].witness // 1.10 after 1.1
	}
	return witness{}
}

func unitChange(cell, column string) string {
	describe := func(unit string) string {
		if unit == "" {
			return "no unit"
		}
		return "the unit " + unit
	}
	return fmt.Sprintf("has %s, but the column has %s", describe(cell), describe(column))
}

// widen returns an exact type's successor, and whether some number still does not fit.
func widen(old types.Type, e *evidence, s *size, oldFitsDouble func() bool) (wider types.Type, capped bool) {
	oldScale := int(old.Scale)
	oldWhole := old.Digits() - oldScale
	whole, scale := max(oldWhole, s.whole), max(oldScale, s.scale.most)
	finer := scale > moneyScale && scale > oldScale
	wantsDouble := e.nonFinite.seen() || finer && e.fidelity == cell.Noisy || whole+scale > narrowDigits && (e.has(scientific) || finer)
	if old.IsInteger() && !e.nonFinite.seen() && !e.has(pastInt64) && (scale == 0 || !wantsDouble && !e.has(fractions)) {
		return types.Of(types.BigInt), false // pandas writes 3 as 3.0 once a column has a gap
	}
	if wantsDouble && e.fidelity != cell.Lossy && (e.isDoubles() || e.has(scientific) || e.nonFinite.seen()) && oldFitsDouble() {
		return types.Of(types.Double), false
	}
	if old.IsInteger() && scale == 0 && !e.has(pastInt64) {
		return types.Of(types.BigInt), false
	}
	capped = whole+scale > types.MaxPrecision
	if whole+oldScale > types.MaxPrecision {
		whole = oldWhole
	}
	if whole+scale > types.MaxPrecision {
		scale = oldScale
	}
	if whole == oldWhole && scale == oldScale {
		return old, capped
	}
	return types.DecimalOf(whole+scale, scale), capped
}
