package sqlfilter

import (
	"fmt"
	"regexp"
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

// zone is to be called only where the zone matters.
func (c *Clock) zone() zone {
	if c == nil {
		return zone{}
	}
	if c.zoned = true; c.Zone == time.UTC {
		return zone{}
	}
	return zone{c.Zone}
}

// zoneOf is the zone in which the values of an expression are read.
func (c *Clock) zoneOf(expr Expr) zone {
	if expr.Type().Kind == types.TimestampTZ {
		return c.zone()
	}
	return zone{}
}

func currentTimestamp(c *Clock, _ []Expr) (Expr, error) {
	if c == nil || c.Now.IsZero() {
		return nil, fault.Invalid.Errorf("the current date and time cannot be used here; write the date itself")
	}
	c.read = true
	return newConstant(types.Of(types.TimestampTZ), types.Value{Int: c.Now.UnixMicro()}), nil
}

func currentDate(c *Clock, _ []Expr) (Expr, error) {
	now, err := currentTimestamp(c, nil)
	if err != nil {
		return nil, err
	}
	return c.cast(now, types.Of(types.Date), false)
}

// zone turns instants into the times on its clocks, and back. The zero value is UTC.
type zone struct{ location *time.Location }

func (z zone) offset(instant int64) int64 {
	if z.location == nil {
		return 0
	}
	_, seconds := time.UnixMicro(instant).In(z.location).Zone()
	return int64(seconds) * types.MicrosPerSecond
}

// wall is the time on the clocks for a stored DATE or timestamp.
func (z zone) wall(t types.Type, x int64) int64 {
	return micros(t, types.Value{Int: x}) + z.offset(x)
}

// instant reads a time that came twice as the later, and one that was skipped by the earlier offset.
func (z zone) instant(wall int64) int64 {
	if after := z.offset(wall + types.MicrosPerDay); z.offset(wall-after) == after {
		return wall - after
	}
	return wall - z.offset(wall-types.MicrosPerDay)
}

// Cast is SQL's CAST, in the clock's zone.
func (c *Clock) Cast(operand Expr, to types.Type) (Expr, error) { return c.cast(operand, to, false) }

// cast is newCast that goes between a TIMESTAMPTZ and a time without an offset in the clock's zone.
func (c *Clock) cast(operand Expr, to types.Type, try bool) (_ Expr, err error) {
	from := operand.Type()
	crosses := from.IsTime() && to.IsTime() && (from.Kind == types.TimestampTZ) != (to.Kind == types.TimestampTZ)
	parses := from.IsString() && to.Kind == types.TimestampTZ && !hasOffset(operand)
	if !crosses && !parses || alwaysNull(operand) {
		return newCast(operand, to, try)
	}
	switch z := c.zone(); {
	case z.location == nil:
	case parses:
		return z.parsed(operand, try)
	default:
		if operand, err = z.across(operand); err != nil {
			return nil, err
		}
	}
	return newCast(operand, to, try)
}

func hasOffset(text Expr) bool {
	c, ok := text.(*constant)
	return ok && endsInOffset.MatchString(c.value.Text)
}

// parsed casts text to TIMESTAMPTZ, in this zone unless the text has an offset.
func (z zone) parsed(text Expr, try bool) (Expr, error) {
	inUTC, err := newCast(text, types.Of(types.TimestampTZ), try)
	if err != nil {
		return nil, err
	}
	return (&operation{
		node:  newNode(inUTC.Type(), text, inUTC),
		spell: func() string { return fmt.Sprintf("%s /* in %s */", inUTC, z.location) },
		kernel: func(c *call) error {
			return c.eachTime(func(row int) int64 {
				if endsInOffset.Match(c.args[0].Bytes(row)) {
					return c.args[1].Ints[row]
				}
				return z.instant(c.args[1].Ints[row])
			})
		},
	}).build()
}

var endsInOffset = regexp.MustCompile(`:[\d.]+\s*[-+ZzUu]`)

// compare is newComparison that reads a time without an offset in the clock's zone, if it meets a TIMESTAMPTZ.
func (c *Clock) compare(op syntax.Op, left, right Expr) (_ Expr, err error) {
	if left, err = adaptLiteral(left, right.Type()); err != nil {
		return nil, err
	}
	if right, err = adaptLiteral(right, left.Type()); err != nil {
		return nil, err
	}
	a, b := left.Type(), right.Type()
	switch {
	case a == b || !a.IsTime() || !b.IsTime() || max(a.Kind, b.Kind) != types.TimestampTZ:
	case c.zone().location == nil: // A cast would only hide the column from the indexes.
	case a.Kind == types.TimestampTZ:
		right, err = c.cast(right, a, false)
	default:
		left, err = c.cast(left, b, false)
	}
	if err != nil {
		return nil, err
	}
	return newComparison(op, left, right)
}

// eachTime is eachRow for a DATE or a timestamp, which may have left the calendar.
func (c *call) eachTime(compute func(row int) int64) error {
	lowest, highest := c.out.Type.Bounds()
	return c.eachRow(func(row int) (types.Value, error) {
		x := compute(row)
		if x < lowest.Int || x > highest.Int {
			return types.Value{}, overflow("the result", c.out.Type)
		}
		return types.Value{Int: x}, nil
	})
}
