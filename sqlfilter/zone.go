package sqlfilter

import (
	"sync"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// zones spares each lookup of a path the reading of a zone's rules.
var zones sync.Map

// ZoneNamed finds a time zone by its IANA name. No name means UTC.
func ZoneNamed(name string) (*time.Location, error) {
	cached, _ := zones.Load(name)
	if location, found := cached.(*time.Location); found {
		return location, nil
	}
	location, err := time.LoadLocation(name)
	if err != nil || name == "Local" { // The process's zone never matters.
		return nil, fault.Invalid.Errorf("%.80q is not a time zone; give a name such as UTC, Europe/Paris or America/New_York", name)
	}
	zones.Store(name, location)
	return location, nil
}

// AtTimeZone gives the time on a zone's clocks for a TIMESTAMPTZ, and for any other time the instant at which they show it.
func AtTimeZone(_ *Clock, args []Expr) (Expr, error) {
	name, isConstant := args[0].(*Constant)
	operand, err := AdaptLiteral(args[1], types.Of(types.Timestamp))
	switch {
	case err != nil:
		return nil, err
	case alwaysNull(args[0]) || operand.Type().Kind == types.Null:
		return NewConstant(types.Of(types.Timestamp), types.NullValue), nil
	case !isConstant || !name.Typ.IsText() || !operand.Type().IsTime():
		return nil, fault.Invalid.Errorf("AT TIME ZONE takes a date or a timestamp and a zone in single quotes, as in at AT TIME ZONE 'Europe/Paris'")
	}
	location, err := ZoneNamed(name.Value.Text)
	if err != nil {
		return nil, err
	}
	return Zone{location}.across(operand)
}

// across turns a TIMESTAMPTZ into a TIMESTAMP on the zone's clocks, and any other time into a TIMESTAMPTZ.
func (z Zone) across(operand Expr) (Expr, error) {
	from := operand.Type()
	result, convert := types.Timestamp, func(x int64) int64 { return z.Wall(from, x) }
	if from.Kind != types.TimestampTZ {
		result, convert = types.TimestampTZ, func(x int64) int64 { return z.Instant(Micros(from, types.Value{Int: x})) }
	}
	o := NewCall("timezone", types.Of(result), []Expr{TextLiteral(z.Location.String()), operand})
	o.Kernel = func(c *Call) error {
		return c.EachTime(func(row int) int64 { return convert(c.Args[1].Ints[row]) })
	}
	return o.Build()
}
