package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
)

// BadValue is a value that its column's type cannot hold.
type BadValue struct {
	Row   int // among those asked for
	Cause string
	Text  string // the value, as near to what the file has as text can be
}

func (v *BadValue) Error() string { return v.Cause }

// batch is some physical values on their way to a column's type.
type batch struct {
	typ          types.Type
	stored, made vector.Vector
	ascii        bool       // known without looking
	rounds       bool       // see File.RoundTimestamps
	bad          []BadValue // by row
}

// meaning converts a batch, in place if it can.
type meaning func(*batch) *vector.Vector

// refuse notes a row of v and makes it null, unless it is null.
func (b *batch) refuse(v *vector.Vector, row int, cause, text string) {
	if v.IsNull(row) {
		return
	}
	b.bad = append(b.bad, BadValue{row, cause, text})
	if v.SetNull(row); v.Type.IsText() {
		v.Spans[row] = vector.Span{}
	} else {
		v.Ints[row] = 0
	}
}

// raw spells a physical value that has no meaning in the column's type.
func (b *batch) raw(row int) string {
	if len(b.stored.Spans) > 0 {
		return fmt.Sprintf("0x%x", b.stored.Bytes(row))
	}
	return strconv.FormatInt(b.stored.Ints[row], 10)
}

// moment spells a timestamp with all its digits.
func (b *batch) moment(t time.Time) string {
	if b.typ.Kind == types.TimestampTZ {
		return t.UTC().Format("2006-01-02 15:04:05.000000000-07")
	}
	return t.UTC().Format("2006-01-02 15:04:05.000000000")
}

const tooFine = "the timestamp is finer than a microsecond, which is all that a table keeps; set round_timestamps to true to round it"

func (b *batch) outOfRange() string {
	if b.typ.IsTime() {
		return "the date is outside the years 1 to 9999"
	}
	return "the number has more digits than a " + b.typ.String() + " keeps"
}

// each makes a new vector. It calls set for the rows that are not null.
func (b *batch) each(set func(v *vector.Vector, row int)) *vector.Vector {
	v := &b.made
	v.Reset(b.typ, b.stored.Len())
	v.Nulls = append(v.Nulls, b.stored.Nulls...)
	clear(v.Spans)
	clear(v.Ints)
	for row := range v.Len() {
		if !v.IsNull(row) {
			set(v, row)
		}
	}
	return v
}

func asStored(b *batch) *vector.Vector {
	b.stored.Type = b.typ
	return &b.stored
}

func onlyNulls(b *batch) *vector.Vector {
	return b.each(func(v *vector.Vector, row int) {
		b.refuse(v, row, "the column's type is NULL, but it has a value", b.raw(row))
	})
}

func inRange(b *batch) *vector.Vector {
	v := asStored(b)
	least, greatest := b.typ.Bounds()
	if greatest.High != 0 {
		return v
	}
	for row, x := range v.Ints {
		if uint64(x-least.Int) > uint64(greatest.Int-least.Int) {
			b.refuse(v, row, b.outOfRange(), b.raw(row))
		}
	}
	return v
}

func unsigned(mask uint64) meaning {
	return func(b *batch) *vector.Vector {
		v := asStored(b)
		for row, x := range v.Ints {
			if x < 0 {
				v.Set(row, types.Int128{Lo: uint64(x) & mask}.Value())
			}
		}
		return v
	}
}

func bigEndianDecimals(b *batch) *vector.Vector {
	least, greatest := b.typ.Bounds()
	return b.each(func(v *vector.Vector, row int) {
		n, ok := bigEndian(b.stored.Bytes(row))
		if value := n.Value(); ok && types.Compare(least, value) <= 0 && types.Compare(value, greatest) <= 0 {
			v.Set(row, value)
		} else {
			b.refuse(v, row, b.outOfRange(), b.raw(row))
		}
	})
}

// bigEndian reads a two's complement number, and reports whether it fits.
func bigEndian(data []byte) (n types.Int128, ok bool) {
	if len(data) > 0 {
		n = types.Int128Of(int64(int8(data[0]) >> 7))
	}
	for _, x := range data {
		if n.Hi<<8>>8 != n.Hi {
			return n, false
		}
		n.Hi, n.Lo = n.Hi<<8|int64(n.Lo>>56), n.Lo<<8|uint64(x)
	}
	return n, true
}

func doubleFloats(b *batch) *vector.Vector {
	v := asStored(b)
	for row, x := range v.Ints {
		v.Ints[row] = types.FloatKey(math.Float64frombits(uint64(x)))
	}
	return v
}

// singleFloats keeps the number as every tool prints it, 0.1 and not
// 0.10000000149, which still converts back to the same 32 bits.
func singleFloats(b *batch) *vector.Vector {
	v := asStored(b)
	var text [32]byte
	for row, x := range v.Ints {
		single := math.Float32frombits(uint32(x))
		double, err := strconv.ParseFloat(string(strconv.AppendFloat(text[:0], float64(single), 'e', -1, 32)), 64)
		if err != nil || float32(double) != single {
			double = float64(single)
		}
		v.Ints[row] = types.FloatKey(double)
	}
	return v
}

func halfFloats(b *batch) *vector.Vector {
	return b.each(func(v *vector.Vector, row int) {
		half := binary.LittleEndian.Uint16(b.stored.Bytes(row))
		exponent, fraction := int(half>>10&31), float64(half&1023)
		f := math.Ldexp(1024+fraction, exponent-25)
		switch {
		case exponent == 0:
			f = math.Ldexp(fraction, -24)
		case exponent == 31 && fraction == 0:
			f = math.Inf(1)
		case exponent == 31:
			f = math.NaN()
		}
		v.Ints[row] = types.FloatKey(math.Copysign(f, float64(int16(half))))
	})
}

func milliseconds(b *batch) *vector.Vector {
	for row, x := range b.stored.Ints {
		b.stored.Ints[row] = 1000 * min(max(x, math.MinInt64/1000), math.MaxInt64/1000)
	}
	return inRange(b)
}

// nearestMicro rounds a half to the later time, as text is read, also before 1970.
func nearestMicro(nanos int64) int64 {
	switch rest := nanos % 1000; {
	case rest >= 500:
		return nanos/1000 + 1
	case rest < -500:
		return nanos/1000 - 1
	}
	return nanos / 1000
}

func nanoseconds(b *batch) *vector.Vector {
	v := asStored(b)
	for row, x := range v.Ints {
		if v.Ints[row] = nearestMicro(x); x%1000 != 0 && !b.rounds {
			b.refuse(v, row, tooFine, b.moment(time.Unix(0, x)))
		}
	}
	return v
}

// julianTimestamps reads INT96: the nanoseconds of a day, then its Julian number.
func julianTimestamps(b *batch) *vector.Vector {
	const julianEpoch = 2_440_588
	return b.each(func(v *vector.Vector, row int) {
		data := b.stored.Bytes(row)
		nanos, date := int64(binary.LittleEndian.Uint64(data)), int64(int32(binary.LittleEndian.Uint32(data[8:])))-julianEpoch
		v.Ints[row] = date*types.MicrosPerDay + nearestMicro(nanos)
		switch {
		case date < types.MinDate || date > types.MaxDate+1 || v.Ints[row] < types.MinTimestamp || v.Ints[row] > types.MaxTimestamp:
			b.refuse(v, row, b.outOfRange(), b.raw(row))
		case nanos%1000 != 0 && !b.rounds:
			b.refuse(v, row, tooFine, b.moment(time.Unix(date*24*60*60, nanos)))
		}
	})
}

// clocks writes times of day as text.
func clocks(unit time.Duration) meaning {
	return func(b *batch) *vector.Vector {
		var text [32]byte
		return b.each(func(v *vector.Vector, row int) {
			switch x, day := b.stored.Ints[row], int64(24*time.Hour/unit); {
			case x < 0 || x > day:
				b.refuse(v, row, "the time is outside a day", b.raw(row))
			case x == day:
				v.SetBytes(row, []byte("24:00:00"))
			default:
				v.SetBytes(row, time.Unix(0, x*int64(unit)).UTC().AppendFormat(text[:0], "15:04:05.999999999"))
			}
		})
	}
}

func uuids(b *batch) *vector.Vector {
	var text [36]byte
	return b.each(func(v *vector.Vector, row int) {
		id := b.stored.Bytes(row)
		v.SetBytes(row, fmt.Appendf(text[:0], "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))
	})
}

func rawBytes(b *batch) *vector.Vector {
	v, most := asStored(b), limits.Row.Bytes()
	for row := 0; len(v.Data) > most && row < len(v.Spans); row++ {
		if v.Spans[row].Len() > most {
			b.refuse(v, row, tooLong(), "")
		}
	}
	return v
}

func tooLong() string { return "the value is past " + limits.Row.String() }

func validText(b *batch) *vector.Vector {
	v, most := asStored(b), limits.Row.Bytes()
	if len(v.Data) <= most && (b.ascii || v.Dictionary == nil && isASCII(v)) {
		return v
	}
	for row, span := range v.Spans {
		if span.Len() > most {
			b.refuse(v, row, tooLong(), "")
		} else if !utf8.Valid(v.Bytes(row)) {
			b.refuse(v, row, "the text is not valid UTF-8", string(v.Bytes(row)))
		}
	}
	return v
}
