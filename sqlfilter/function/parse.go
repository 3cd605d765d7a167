package function

import (
	"fmt"
	"slices"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// parseFunctions read text as a load reads a cell, and give null where it does not fit.
var parseFunctions = map[string]function{
	syntax.ParserNames[types.Double]:      parsing(types.Double),
	syntax.ParserNames[types.Date]:        parsing(types.Date),
	syntax.ParserNames[types.Timestamp]:   parsing(types.Timestamp),
	syntax.ParserNames[types.TimestampTZ]: parsing(types.TimestampTZ),
}

func parsing(kind types.Kind) function {
	names := cell.SideNames(kind)
	aSide := parameter{name: fmt.Sprintf("'%s' or '%s'", names[0], names[1]), accepts: types.Type.IsString}
	return function{parameters: []parameter{someText, aSide}, optional: 1, prepare: func(args []sqlfilter.Expr, clock *sqlfilter.Clock) (types.Type, sqlfilter.Kernel, error) {
		p := cellParser{side: -1, choices: aSide.name}
		if kind == types.TimestampTZ {
			p.zone = clock.UseZone()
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
	zone    sqlfilter.Zone
}

func (p cellParser) kernel(c *sqlfilter.Call) error {
	var usual cell.Syntax
	var parsed cell.Cell
	return c.EachRow(func(row int) (types.Value, error) {
		usual.Parse(&parsed, c.Args[0].Bytes(row))
		switch r := cell.Read(&parsed, c.Out.Type.Kind, p.zone.Instant); {
		case p.side >= 0:
			return r[p.side], nil
		case r.Ambiguous():
			return types.Value{}, fmt.Errorf("%.80q can be read in two ways; give %s as a second argument", parsed.Text, p.choices)
		default:
			return r.Either(), nil
		}
	})
}
