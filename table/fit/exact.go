package fit

import (
	"fmt"
	"math/big"
	"strings"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter"
)

// Caster converts as CAST does, but refuses to round a number or to drop a time of day or an offset.
type Caster struct {
	Clock *sqlfilter.Clock
	back  vector.Vector
}

// ClockOf reads a time without an offset as the table's loads do.
func ClockOf(table *segment.Snapshot) (*sqlfilter.Clock, error) {
	zone, err := sqlfilter.ZoneNamed(table.Properties()["time_zone"])
	return &sqlfilter.Clock{Zone: zone, Now: time.Now()}, err
}

func (c *Caster) convert(dst, src *vector.Vector, to types.Type) error {
	if src.Type.Kind != types.TimestampTZ && to.Kind != types.TimestampTZ {
		return dst.Cast(src, to)
	}
	expr, err := c.Clock.Cast(&sqlfilter.ColumnRef{Column: types.Column{Type: src.Type}}, to)
	if err != nil {
		return err
	}
	converted, err := new(sqlfilter.Evaluator).Eval(expr, &vector.Batch{Rows: src.Len(), Columns: []*vector.Vector{src}})
	if err == nil {
		dst.Copy(converted)
	}
	return err
}

func (c *Caster) Cast(dst, src *vector.Vector, to types.Type) error {
	if err := c.convert(dst, src, to); err != nil || to.IsText() {
		return err
	}
	// Most values are cleared at once by surviving the way back.
	returns := !src.Type.IsText() && c.convert(&c.back, dst, src.Type) == nil
	for i := range src.Len() {
		if src.IsNull(i) || returns && c.back.Value(i) == src.Value(i) {
			continue
		}
		given, kept := types.Text(src.Type, src.Value(i)), types.Text(to, dst.Value(i))
		if !SaysTheSame(given, kept, src.Type, to) {
			return fmt.Errorf("%s cannot hold %.80q exactly; to store %s, use CAST", to, given, kept)
		}
	}
	return nil
}

// SaysTheSame compares a value with its conversion by their texts, so that a DOUBLE counts as holding 0.1.
func SaysTheSame(given, kept string, from, to types.Type) bool {
	switch {
	case given == kept:
		return true
	case to.IsTime() && to.Kind != types.TimestampTZ && from.IsText():
		a, errA := types.Convert(types.Value{Text: given}, types.Of(types.String), types.Of(types.TimestampTZ))
		b, errB := types.Convert(types.Value{Text: kept}, types.Of(types.String), types.Of(types.TimestampTZ))
		return errA == nil && errB == nil && a == b
	case to.IsNumber():
		a, isNumber := new(big.Rat).SetString(strings.TrimSpace(given))
		b, isFinite := new(big.Rat).SetString(kept)
		if !isNumber || !isFinite {
			return !strings.ContainsAny(given, "0123456789") // another spelling of NaN or infinity
		}
		return a.Cmp(b) == 0
	}
	return from.IsText()
}
