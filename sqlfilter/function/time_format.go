package function

import (
	"errors"
	"fmt"

	"example.com/tablefs/format/timefmt"
	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter"
)

func parseTimeFormat(arg sqlfilter.Expr) (*timefmt.Format, error) {
	value, err := fixed(arg, "the format")
	if err != nil {
		return nil, err
	}
	return timefmt.Strftime(value.Text)
}

func prepareStrftime(args []sqlfilter.Expr, clock *sqlfilter.Clock) (types.Type, sqlfilter.Kernel, error) {
	format, err := parseTimeFormat(args[1])
	if err != nil {
		return types.Of(types.String), nil, err
	}
	z := clock.ZoneOf(args[0])
	typ := args[0].Type()
	spell := func(dst []byte, x int64) []byte { return format.Append(dst, z.Wall(typ, x), int(z.Offset(x)/60e6)) }
	eachRow := textMaker(func(c *sqlfilter.Call, row int) ([]byte, error) {
		c.Text = spell(c.Text, c.Args[0].Ints[row])
		return c.Text, nil
	}).kernel
	const longestTabled = 64
	if typ.Kind != types.Date || len(spell(nil, 0)) > longestTabled {
		return types.Of(types.String), eachRow, nil
	}
	days := &dayTable[[]byte]{compute: func(date int64) []byte { return spell(nil, date) }}
	return types.Of(types.String), func(c *sqlfilter.Call) error {
		dates := c.Args[0].Ints
		// The value of a null or skipped row may be no date.
		if sqlfilter.AllWithin(typ, dates) {
			if span := days.covering(dates); span != nil {
				return textMaker(func(_ *sqlfilter.Call, row int) ([]byte, error) { return span.values[dates[row]-span.first], nil }).kernel(c)
			}
		}
		return eachRow(c)
	}, nil
}

func prepareStrptime(args []sqlfilter.Expr, _ *sqlfilter.Clock) (types.Type, sqlfilter.Kernel, error) {
	format, err := parseTimeFormat(args[1])
	if err == nil && format.HasWeek() {
		err = errors.New("reading a week's number is not supported; use a format with a month and a day")
	}
	if err != nil {
		return types.Of(types.Timestamp), nil, err
	}
	return types.Of(max(format.Kind(), types.Timestamp)), func(c *sqlfilter.Call) error {
		return c.EachRow(func(row int) (types.Value, error) {
			text := c.Args[0].Bytes(row)
			t, ok := format.Read(text, timefmt.FirstShortYear)
			if !ok {
				return types.Value{}, fmt.Errorf("%.80q is not a time in that format", text)
			}
			return types.Value{Int: t.Micros}, nil
		})
	}, nil
}
