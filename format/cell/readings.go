package cell

import (
	"example.com/tablefs/format/types"
)

// SideNames name the two ways to read 1.250 or 04/06/2021.
func SideNames(kind types.Kind) []string {
	if kind == types.Double {
		return []string{"point", "comma"}
	}
	return []string{"dmy", "mdy"}
}

// Readings is what one text means under each side, or null.
type Readings [2]types.Value

func (r Readings) Ambiguous() bool { return !r[0].Null && !r[1].Null && r[0] != r[1] }

// Either is the reading of a text that has only one.
func (r Readings) Either() types.Value {
	if r[0].Null {
		return r[1]
	}
	return r[0]
}

// Read gives a cell's readings as a DOUBLE or a kind of time. Instant places a TIMESTAMPTZ that has no offset.
func Read(c *Cell, kind types.Kind, instant func(wall int64) int64) Readings {
	r := Readings{types.NullValue, types.NullValue}
	for side := range r {
		switch n, m := &c.Number, &c.Moment; {
		case kind == types.Double && c.IsNumber && !n.IsFinite():
			r[side] = types.FloatValue(n.NonFinite)
		case kind == types.Double && c.IsNumber && n.Valid[side]:
			if f, inRange := n.Values[side].Float(n.Negative); inRange {
				r[side] = types.FloatValue(f)
			}
		case kind == types.Double || !c.IsMoment || !m.Valid[side]:
		case m.Kind == types.TimestampTZ && kind != types.TimestampTZ:
		case kind == types.Date && m.Micros[side]%types.MicrosPerDay != 0:
		case kind == types.Date:
			r[side] = types.Value{Int: m.Micros[side] / types.MicrosPerDay}
		case kind == types.TimestampTZ && m.Kind != kind:
			if at := (types.Value{Int: instant(m.Micros[side])}); types.Of(kind).Holds(at) {
				r[side] = at
			}
		default:
			r[side] = types.Value{Int: m.Micros[side]}
		}
	}
	return r
}
