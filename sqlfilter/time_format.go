package sqlfilter

import (
	"errors"
	"fmt"

	"example.com/tablefs/format/timefmt"
	"example.com/tablefs/format/types"
)

func parseTimeFormat(arg Expr) (*timefmt.Format, error) {
	value, err := fixed(arg, "the format")
	if err != nil {
		return nil, err
	}
	return timefmt.Strftime(value.Text)
}

func prepareStrftime(args []Expr, clock *Clock) (types.Type, kernel, error) {
	format, err := parseTimeFormat(args[1])
	if err != nil {
		return types.Of(types.String), nil, err
	}
	z := clock.zoneOf(args[0])
	typ := args[0].Type()
	spell := func(dst []byte, x int64) []byte { return format.Append(dst, z.wall(typ, x), int(z.offset(x)/60e6)) }
	eachRow := textMaker(func(c *call, row int) ([]byte, error) {
		c.text = spell(c.text, c.args[0].Ints[row])
		return c.text, nil
	}).kernel
	const longestTabled = 64
	if typ.Kind != types.Date || len(spell(nil, 0)) > longestTabled {
		return types.Of(types.String), eachRow, nil
	}
	days := &dayTable[[]byte]{compute: func(date int64) []byte { return spell(nil, date) }}
	return types.Of(types.String), func(c *call) error {
		dates := c.args[0].Ints
		// The value of a null or skipped row may be no date.
		if allWithin(typ, dates) {
			if span := days.covering(dates); span != nil {
				return textMaker(func(_ *call, row int) ([]byte, error) { return span.values[dates[row]-span.first], nil }).kernel(c)
			}
		}
		return eachRow(c)
	}, nil
}

func prepareStrptime(args []Expr, _ *Clock) (types.Type, kernel, error) {
	format, err := parseTimeFormat(args[1])
	if err == nil && format.HasWeek() {
		err = errors.New("reading a week's number is not supported; use a format with a month and a day")
	}
	if err != nil {
		return types.Of(types.Timestamp), nil, err
	}
	return types.Of(max(format.Kind(), types.Timestamp)), func(c *call) error {
		return c.eachRow(func(row int) (types.Value, error) {
			text := c.args[0].Bytes(row)
			t, ok := format.Read(text, timefmt.FirstShortYear)
			if !ok {
				return types.Value{}, fmt.Errorf("%.80q is not a time in that format", text)
			}
			return types.Value{Int: t.Micros}, nil
		})
	}, nil
}
