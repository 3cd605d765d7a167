package infer

import (
	"fmt"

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
	if r.declared || !r.typ.IsExact() {
		return
	}
	if r.typ.IsInteger() && r.unit == "" && !e.has(sureNumbers) && (e.padded.seen() || e.has(likelyCodes)) {
		v.toText(nil)
		v.reading.codes = true
		return
	}
	r.typ, r.capped = widen(r.typ, e, &e.sizes[r.mark], func() bool {
		return r.typ.Digits() <= doubleDigits || c.FitsDouble != nil && c.FitsDouble(*column)
	})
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
	wantsDouble := e.nonFinite.seen() || whole+scale > narrowDigits && (e.has(scientific) || scale > moneyScale && scale > oldScale)
	if old.IsInteger() && !e.nonFinite.seen() && !e.has(pastInt64) && (scale == 0 || !wantsDouble && !e.has(fractions)) {
		return types.Of(types.BigInt), false // pandas writes 3 as 3.0 once a column has a gap
	}
	if wantsDouble && e.fidelity != lossy && (e.fidelity == exact || e.has(scientific) || e.nonFinite.seen()) && oldFitsDouble() {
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
