package record

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
	"unicode/utf8"

	"example.com/tablefs/format/types"
)

var boolCodec = codec{
	encode: func(src reflect.Value) (types.Value, error) { return types.BoolValue(src.Bool()), nil },
	decode: func(dst reflect.Value, v types.Value) error { dst.SetBool(v.Int != 0); return nil },
}

var bytesCodec = codec{
	nullable: true,
	encode: func(src reflect.Value) (types.Value, error) {
		return types.Value{Null: src.IsNil(), Text: string(src.Bytes())}, nil
	},
	decode: func(dst reflect.Value, v types.Value) error { dst.SetBytes([]byte(v.Text)); return nil },
}

func cannotStore(t types.Type, value reflect.Value) error {
	return fmt.Errorf("%s cannot hold %v exactly", t, value)
}

func cannotRead(dst reflect.Value, t types.Type, v types.Value) error {
	return fmt.Errorf("a Go %s cannot hold %s exactly; use %s", dst.Type(), types.Text(t, v), naturalType(t))
}

func integerCodec(t types.Type) codec {
	return codec{
		encode: func(src reflect.Value) (types.Value, error) {
			var n types.Int128
			if src.CanInt() {
				n = types.Int128Of(src.Int())
			} else {
				n.Lo = src.Uint()
			}
			if v, ok := fromWhole(t, n); ok {
				return v, nil
			}
			return types.Value{}, cannotStore(t, src)
		},
		decode: func(dst reflect.Value, v types.Value) error {
			n, ok := toWhole(t, v)
			switch signed := n.Value(); {
			case ok && dst.CanInt() && signed.High == 0 && !dst.OverflowInt(signed.Int):
				dst.SetInt(signed.Int)
			case ok && dst.CanUint() && n.Hi == 0 && !dst.OverflowUint(n.Lo):
				dst.SetUint(n.Lo)
			default:
				return cannotRead(dst, t, v)
			}
			return nil
		},
	}
}

func fromWhole(t types.Type, n types.Int128) (v types.Value, ok bool) {
	if t.Kind == types.Double {
		v = types.FloatValue(types.DecimalFloat(n.Value(), 0))
		back, ok := toWhole(t, v)
		return v, ok && back == n
	}
	if ok = true; t.Scale > 0 {
		n, ok = n.Rescale(0, int(t.Scale))
	}
	return n.Value(), ok && t.Holds(n.Value())
}

func toWhole(t types.Type, v types.Value) (types.Int128, bool) {
	switch {
	case t.Kind == types.Double:
		f := v.Float()
		n, _, ok := types.ParseDecimal(strconv.FormatFloat(f, 'f', 0, 64))
		return n, ok && f == math.Trunc(f)
	case t.Scale == 0:
		return v.Int128(), true
	}
	whole, fraction := v.Int128().QuoRem(types.Pow10(int(t.Scale)))
	return whole, fraction == types.Int128{}
}

// floatCodec takes a float to mean its shortest decimal, so that 19.99 suits a DECIMAL(9,2).
func floatCodec(t types.Type, bits int) codec {
	exact := func(f float64) (types.Value, bool) {
		v, err := types.Parse(t, strconv.FormatFloat(f, 'f', -1, bits))
		return v, err == nil
	}
	nearest := func(v types.Value) (f float64, holds bool) {
		if t.Kind == types.Double {
			f = v.Float()
			return f, bits == 64 || float64(float32(f)) == f || math.IsNaN(f)
		}
		const alwaysHeld = 1e15 // a float64 tells apart all decimals of 15 digits
		if f = types.DecimalFloat(v, int(t.Scale)); bits == 64 && v.High == 0 && -alwaysHeld < v.Int && v.Int < alwaysHeld {
			return f, true
		}
		back, ok := exact(f)
		return f, ok && back == v
	}
	return codec{
		encode: func(src reflect.Value) (types.Value, error) {
			if t.Kind == types.Double {
				return types.FloatValue(src.Float()), nil
			}
			if v, ok := exact(src.Float()); ok {
				return v, nil
			}
			return types.Value{}, cannotStore(t, src)
		},
		decode: func(dst reflect.Value, v types.Value) error {
			f, holds := nearest(v)
			if !holds {
				return cannotRead(dst, t, v)
			}
			dst.SetFloat(f)
			return nil
		},
	}
}

// timeCodec shows a column that has no zone in UTC.
func timeCodec(t types.Type) codec {
	unit := int64(1)
	if t.Kind == types.Date {
		unit = types.MicrosPerDay
	}
	return codec{
		encode: func(src reflect.Value) (types.Value, error) {
			moment, _ := reflect.TypeAssert[time.Time](src)
			_, offset := moment.Zone()
			switch year := moment.UTC().Year(); {
			case year < 1 || year > 9999:
				return types.Value{}, fmt.Errorf("%w: years run from 1 to 9999", cannotStore(t, src))
			case offset != 0 && t.Kind != types.TimestampTZ:
				return types.Value{}, fmt.Errorf("%w: it has no time zone, so give the time in UTC", cannotStore(t, src))
			case moment.Nanosecond()%1000 != 0:
				return types.Value{}, fmt.Errorf("%w; use Truncate(time.Microsecond)", cannotStore(t, src))
			case moment.UnixMicro()%unit != 0:
				return types.Value{}, fmt.Errorf("%w: it has no time of day, so give midnight", cannotStore(t, src))
			}
			return types.Value{Int: moment.UnixMicro() / unit}, nil
		},
		decode: func(dst reflect.Value, v types.Value) error {
			moment, _ := reflect.TypeAssert[*time.Time](dst.Addr())
			*moment = time.UnixMicro(v.Int * unit).UTC()
			return nil
		},
	}
}

func parse(t types.Type, text string) (types.Value, error) {
	if !utf8.ValidString(text) {
		return types.Value{}, fmt.Errorf("%.80q is not UTF-8; store such bytes as a []byte in a BINARY", text)
	}
	return types.Parse(t, text)
}

// stringCodec spells a value of any type as results do.
func stringCodec(t types.Type) codec {
	return codec{
		encode: func(src reflect.Value) (types.Value, error) { return parse(t, src.String()) },
		decode: func(dst reflect.Value, v types.Value) error {
			if !t.IsString() {
				v.Text = types.Text(t, v)
			}
			dst.SetString(v.Text)
			return nil
		},
	}
}

// textualCodec serves the decimals, dates and ids of other libraries.
func textualCodec(g reflect.Type, t types.Type) codec {
	return codec{
		nullable: g.Kind() == reflect.Slice || g.Kind() == reflect.Map,
		encode: func(src reflect.Value) (types.Value, error) {
			if (g.Kind() == reflect.Slice || g.Kind() == reflect.Map) && src.IsNil() {
				return types.NullValue, nil
			}
			addressable := reflect.New(g)
			addressable.Elem().Set(src)
			marshaler, ok := reflect.TypeAssert[encoding.TextMarshaler](addressable)
			if !ok {
				return types.Value{}, fmt.Errorf("a Go %s has no MarshalText", g)
			}
			text, err := marshaler.MarshalText()
			if err != nil {
				return types.Value{}, err
			}
			return parse(t, string(text))
		},
		decode: func(dst reflect.Value, v types.Value) error {
			unmarshaler, ok := reflect.TypeAssert[encoding.TextUnmarshaler](dst.Addr())
			if !ok {
				return fmt.Errorf("a Go %s has no UnmarshalText", g)
			}
			return unmarshaler.UnmarshalText(types.AppendText(nil, t, v))
		},
	}
}
