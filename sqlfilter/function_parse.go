package sqlfilter

import (
	"fmt"
	"slices"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/types"
)

// parseFunctions read text as a load reads a cell, and give null where it does not fit.
var parseFunctions = map[string]function{
	parserNames[types.Double]:      parsing(types.Double),
	parserNames[types.Date]:        parsing(types.Date),
	parserNames[types.Timestamp]:   parsing(types.Timestamp),
	parserNames[types.TimestampTZ]: parsing(types.TimestampTZ),
}

var parserNames = map[types.Kind]string{
	types.Double: "parse_number", types.Date: "parse_date", types.Timestamp: "parse_timestamp", types.TimestampTZ: "parse_timestamptz",
}

// sideNames name the two ways to read 1.250 or 04/06/2021, in the order of package cell.
func sideNames(kind types.Kind) []string {
	if kind == types.Double {
		return []string{"point", "comma"}
	}
	return []string{"dmy", "mdy"}
}

// readings is what one text means under each side, or null.
type readings [2]types.Value

func (r readings) ambiguous() bool { return !r[0].Null && !r[1].Null && r[0] != r[1] }

// either is the reading of a text that has only one.
func (r readings) either() types.Value {
	if r[0].Null {
		return r[1]
	}
	return r[0]
}

// readCell gives a cell's readings as a DOUBLE or a kind of time. The zone is that of a TIMESTAMPTZ without an offset.
func readCell(c *cell.Cell, kind types.Kind, z zone) readings {
	r := readings{types.NullValue, types.NullValue}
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
			if instant := (types.Value{Int: z.instant(m.Micros[side])}); types.Of(kind).Holds(instant) {
				r[side] = instant
			}
		default:
			r[side] = types.Value{Int: m.Micros[side]}
		}
	}
	return r
}

func parsing(kind types.Kind) function {
	names := sideNames(kind)
	aSide := parameter{name: fmt.Sprintf("'%s' or '%s'", names[0], names[1]), accepts: types.Type.IsString}
	return function{parameters: []parameter{someText, aSide}, optional: 1, prepare: func(args []Expr, clock *Clock) (types.Type, kernel, error) {
		p := cellParser{side: -1, choices: aSide.name}
		if kind == types.TimestampTZ {
			p.zone = clock.zone()
		}
		if len(args) > 1 {
			name, err := fixed(args[1], "the second argument")
			if p.side = slices.Index(names, name.Text); err != nil || p.side < 0 && !name.Null {
				return types.Type{}, nil, fmt.Errorf("the second argument must be %s", aSide.name)
			}
		}
		return types.Of(kind), p.kernel, nil
	}}
}

type cellParser struct {
	side    int // -1 if none was given
	choices string
	zone    zone
}

func (p cellParser) kernel(c *call) error {
	var usual cell.Syntax
	var parsed cell.Cell
	return c.eachRow(func(row int) (types.Value, error) {
		usual.Parse(&parsed, c.args[0].Bytes(row))
		switch r := readCell(&parsed, c.out.Type.Kind, p.zone); {
		case p.side >= 0:
			return r[p.side], nil
		case r.ambiguous():
			return types.Value{}, fmt.Errorf("%.80q can be read in two ways; give %s as a second argument", parsed.Text, p.choices)
		default:
			return r.either(), nil
		}
	})
}
