package types

import (
	"math"
	"math/big"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	for date := int64(MinDate); date <= MaxDate; date++ {
		year, month, day := Civil(date)
		y, m, d := time.Unix(date*86400, 0).UTC().Date()
		if back, ok := DateOf(year, month, day); year != y || month != int(m) || day != d || !ok || back != date {
			t.Fatalf("day %d is %d-%d-%d and maps back to %d", date, year, month, day, back)
		}
	}
}

func TestParseAndPrint(t *testing.T) {
	const refused = ""
	for _, c := range []struct {
		typ        Type
		text, want string
	}{
		{Of(Boolean), "TRUE", "true"},
		{Of(SmallInt), "32768", refused},
		{Of(BigInt), "-9223372036854775808", "-9223372036854775808"},
		{Of(BigInt), "1.5", refused},
		{DecimalOf(4, 3), "-.097", "-0.097"},
		{DecimalOf(4, 3), "10", refused},
		{DecimalOf(9, 2), "1.005", refused},
		{DecimalOf(38, 1), "-4000000000000000000000000000000000001.5", "-4000000000000000000000000000000000001.5"},
		{DecimalOf(38, 30), "0.000000000010000000000000000001", "0.000000000010000000000000000001"},
		{Of(Double), "1e3", "1000.0"},
		{Of(Double), "-0", "-0.0"},
		{Of(Double), "1e22", "1e+22"},
		{Of(Double), "nan", "NaN"},
		{Of(Double), "0x10p0", refused},
		{Of(Date), "2023-02-29", refused},
		{Of(Date), "2024-02-29", "2024-02-29"},
		{Of(Timestamp), "1969-12-31T23:59:59.250", "1969-12-31 23:59:59.25"},
		{Of(Timestamp), "2024-01-01 00:00:00.0000001", refused},
		{Of(Timestamp), "2024-01-01 00:00Z", refused},
		{Of(TimestampTZ), "2022-03-01T00:30:00+02:00", "2022-02-28 22:30:00+00"},
	} {
		v, err := Parse(c.typ, c.text)
		if (err != nil) != (c.want == refused) || err == nil && Text(c.typ, v) != c.want {
			t.Errorf("%q as %s: got %q, %v; want %q", c.text, c.typ, Text(c.typ, v), err, c.want)
		}
	}
}

func TestFloatKeysKeepOrder(t *testing.T) {
	ordered := []float64{math.Inf(-1), -1, -5e-324, math.Copysign(0, -1), 0, 5e-324, 1, math.Inf(1), math.NaN()}
	for i, f := range ordered[1:] {
		if FloatKey(ordered[i]) >= FloatKey(f) || FloatKey(KeyFloat(FloatKey(f))) != FloatKey(f) {
			t.Errorf("the key of %v is out of order or does not map back", f)
		}
	}
}

func TestInt128AgreesWithBig(t *testing.T) {
	number := rapid.Custom(func(t *rapid.T) Int128 {
		return Value{Int: rapid.Int64().Draw(t, "low"), High: rapid.Int64Range(-1<<62, 1<<62).Draw(t, "high")}.Int128()
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := number.Draw(t, "a"), number.Draw(t, "b")
		check := func(op string, got Int128, ok bool, want *big.Int) {
			if fits := want.BitLen() < 128; fits && (!ok || got.Big().Cmp(want) != 0) || ok && got.Big().Cmp(want) != 0 {
				t.Fatalf("%v %s %v: got %v, %v; want %v", a.Big(), op, b.Big(), got.Big(), ok, want)
			}
		}
		sum, ok := a.Add(b)
		check("+", sum, ok, new(big.Int).Add(a.Big(), b.Big()))
		product, ok := a.Mul(b)
		check("*", product, ok, new(big.Int).Mul(a.Big(), b.Big()))
		if b != (Int128{}) {
			quotient, remainder := a.QuoRem(b)
			check("/", quotient, true, new(big.Int).Quo(a.Big(), b.Big()))
			check("%", remainder, true, new(big.Int).Rem(a.Big(), b.Big()))
		}
		if Compare(a.Value(), b.Value()) != a.Big().Cmp(b.Big()) {
			t.Fatalf("%v and %v compare wrongly as values", a.Big(), b.Big())
		}
	})
}
