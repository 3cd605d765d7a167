// Package listing gives the rows that describe a store two faces: a CSV file, and a table for SQL.
package listing

import (
	"cmp"
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
)

// Listing is some columns, and a way to find their rows as they are now.
type Listing struct {
	Columns []Column
	// Each may leave null a column that is costly and not wanted.
	Each func(ctx context.Context, wanted func(column string) bool, emit Emit) error
}

// Emit takes one row.
type Emit func(...Cell) error

// Column has the type of the cells that one of the functions below makes.
type Column struct {
	Name string
	Type types.Type
}

// The types of cells.
var (
	TextType    = types.Of(types.String)
	CountType   = types.Of(types.BigInt)
	TimeType    = types.Of(types.TimestampTZ)
	SecondsType = types.DecimalOf(18, 3)
)

// Cell is a value, and how the file spells it.
type Cell struct {
	value types.Value
	text  string
}

// Null suits every column.
var Null = Cell{value: types.NullValue}

// Text is null if it is empty. In the file it cannot run as a formula when that is opened in a
// spreadsheet: CSV quotes do not prevent that, but a leading apostrophe does.
func Text(text string) Cell {
	c := Literal(text)
	if visible := strings.TrimLeft(text, " \t\r\n"); visible != "" && strings.ContainsRune("=+-@", rune(visible[0])) {
		c.text = "'" + text
	}
	return c
}

// Literal is Text that no user chose, such as a number.
func Literal(text string) Cell {
	return Cell{types.Value{Text: strings.ToValidUTF8(text, "\uFFFD"), Null: text == ""}, text}
}

// Count is a whole number.
func Count[N int | int64 | uint32 | uint64](n N) Cell {
	return Cell{types.Value{Int: int64(n)}, strconv.FormatInt(int64(n), 10)}
}

// Time is null if it is zero.
func Time(t time.Time, layout string) Cell {
	if t.IsZero() {
		return Null
	}
	return Cell{types.Value{Int: t.UnixMicro()}, t.UTC().Format(layout)}
}

// Seconds is a duration to the millisecond.
func Seconds(d time.Duration) Cell {
	value := types.Value{Int: d.Round(time.Millisecond).Milliseconds()}
	return Cell{value, types.Text(SecondsType, value)}
}

// WriteCSV writes the file.
func (l Listing) WriteCSV(ctx context.Context, w io.Writer) error {
	fields := make([]string, len(l.Columns))
	for i, column := range l.Columns {
		fields[i] = column.Name
	}
	line := render.AppendRecord(nil, fields...)
	if _, err := w.Write(line); err != nil {
		return err
	}
	return l.Each(ctx, func(string) bool { return true }, func(row ...Cell) error {
		for i, cell := range row {
			fields[i] = cell.text
		}
		line = render.AppendRecord(line[:0], fields...)
		_, err := w.Write(line)
		return cmp.Or(err, context.Cause(ctx))
	})
}
