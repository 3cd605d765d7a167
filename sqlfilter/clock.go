package sqlfilter

import (
	"fmt"
	"regexp"
	"sync"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

// Clock is when and where one query is bound. A nil Clock is in UTC and does not know the time.
type Clock struct {
	Zone *time.Location // nil for UTC
	Now  time.Time      // zero to refuse now() and current_date

	read, zoned bool
}

// Volatile reports whether anything bound so far depends on Now. The clock is
// asked because an expression cannot tell: the time has become a plain constant
// in it, which lets it reach the indexes.
func (c *Clock) Volatile() bool { return c != nil && c.read }

// Zoned reports whether anything bound so far depends on Zone.
func (c *Clock) Zoned() bool { return c != nil && c.zoned }

// UseZone is to be called only where the zone matters.
func (c *Clock) UseZone() Zone {
	if c == nil {
		return Zone{}
	}
	if c.zoned = true; c.Zone == time.UTC {
		return Zone{}
	}
	return Zone{c.Zone}
}

// ZoneOf is the zone in which the values of an expression are read.
func (c *Clock) ZoneOf(expr Expr) Zone {
	if expr.Type().Kind == types.TimestampTZ {
		return c.UseZone()
	}
	return Zone{}
}

func CurrentTimestamp(c *Clock, _ []Expr) (Expr, error) {
	if c == nil || c.Now.IsZero() {
		return nil, fault.Invalid.Errorf("the current date and time cannot be used here; write the date itself")
	}
	c.read = true
	return NewConstant(types.Of(types.TimestampTZ), types.Value{Int: c.Now.UnixMicro()}), nil
}

func CurrentDate(c *Clock, _ []Expr) (Expr, error) {
	now, err := CurrentTimestamp(c, nil)
	if err != nil {
		return nil, err
	}
	return c.Cast(now, types.Of(types.Date))
}

// Zone turns instants into the times on its clocks, and back. The zero value is UTC.
type Zone struct{ Location *time.Location }

func (z Zone) Offset(instant int64) int64 {
	if z.Location == nil {
		return 0
	}
	_, seconds := time.UnixMicro(instant).In(z.Location).Zone()
	return int64(seconds) * types.MicrosPerSecond
}

// Wall is the time on the clocks for a stored DATE or timestamp.
func (z Zone) Wall(t types.Type, x int64) int64 {
	return Micros(t, types.Value{Int: x}) + z.Offset(x)
}

// Instant reads a time that came twice as the later, and one that was skipped by the earlier offset.
func (z Zone) Instant(wall int64) int64 {
	if after := z.Offset(wall + types.MicrosPerDay); z.Offset(wall-after) == after {
		return wall - after
	}
	return wall - z.Offset(wall-types.MicrosPerDay)
}

// Cast is SQL's CAST, in the clock's zone.
func (c *Clock) Cast(operand Expr, to types.Type) (Expr, error) { return c.Convert(operand, to, false) }

// Convert is NewCast that goes between a TIMESTAMPTZ and a time without an offset in the clock's zone.
func (c *Clock) Convert(operand Expr, to types.Type, try bool) (_ Expr, err error) {
	from := operand.Type()
	crosses := from.IsTime() && to.IsTime() && (from.Kind == types.TimestampTZ) != (to.Kind == types.TimestampTZ)
	parses := from.IsString() && to.Kind == types.TimestampTZ && !hasOffset(operand)
	if !crosses && !parses || alwaysNull(operand) {
		return NewCast(operand, to, try)
	}
	switch z := c.UseZone(); {
	case z.Location == nil:
	case parses:
		return z.parsed(operand, try)
	default:
		if operand, err = z.across(operand); err != nil {
			return nil, err
		}
	}
	return NewCast(operand, to, try)
}

func hasOffset(text Expr) bool {
	c, ok := text.(*Constant)
	return ok && endsInOffset.MatchString(c.Value.Text)
}

// parsed casts text to TIMESTAMPTZ, in this zone unless the text has an offset.
func (z Zone) parsed(text Expr, try bool) (Expr, error) {
	inUTC, err := NewCast(text, types.Of(types.TimestampTZ), try)
	if err != nil {
		return nil, err
	}
	return (&Operation{
		Node:  NewNode(inUTC.Type(), text, inUTC),
		Spell: func() string { return fmt.Sprintf("%s /* in %s */", inUTC, z.Location) },
		Kernel: func(c *Call) error {
			return c.EachTime(func(row int) int64 {
				if endsInOffset.Match(c.Args[0].Bytes(row)) {
					return c.Args[1].Ints[row]
				}
				return z.Instant(c.Args[1].Ints[row])
			})
		},
	}).Build()
}

var endsInOffset = regexp.MustCompile(`:[\d.]+\s*[-+ZzUu]`)

// Compare is newComparison that reads a time without an offset in the clock's zone, if it meets a TIMESTAMPTZ.
func (c *Clock) Compare(op syntax.Op, left, right Expr) (_ Expr, err error) {
	if left, err = AdaptLiteral(left, right.Type()); err != nil {
		return nil, err
	}
	if right, err = AdaptLiteral(right, left.Type()); err != nil {
		return nil, err
	}
	a, b := left.Type(), right.Type()
	switch {
	case a == b || !a.IsTime() || !b.IsTime() || max(a.Kind, b.Kind) != types.TimestampTZ:
	case c.UseZone().Location == nil: // A cast would only hide the column from the indexes.
	case a.Kind == types.TimestampTZ:
		right, err = c.Cast(right, a)
	default:
		left, err = c.Cast(left, b)
	}
	if err != nil {
		return nil, err
	}
	return NewComparison(op, left, right)
}

// EachTime is eachRow for a DATE or a timestamp, which may have left the calendar.
func (c *Call) EachTime(compute func(row int) int64) error {
	lowest, highest := c.Out.Type.Bounds()
	return c.EachRow(func(row int) (types.Value, error) {
		x := compute(row)
		if x < lowest.Int || x > highest.Int {
			return types.Value{}, Overflow("the result", c.Out.Type)
		}
		return types.Value{Int: x}, nil
	})
}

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
