package delta

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/parquet"
	"example.com/tablefs/format/types"
)

func TestBounds(t *testing.T) {
	long := strings.Repeat("é", boundCharacters-1)
	for _, c := range []struct {
		typ              types.Type
		value, low, high string
	}{
		{types.Of(types.BigInt), "9223372036854775807", "9223372036854775807", "9223372036854775807"},
		{types.DecimalOf(5, 2), "-0.05", "-0.05", "-0.05"},
		{types.DecimalOf(20, 4), "-123456789012.3456", "-123456789012.3460", "-123456789012.3450"},
		{types.DecimalOf(16, 0), "9999999999999999", "9999999999999990", ""},
		{types.Of(types.Double), "0", "-0.0", "0.0"},
		{types.Of(types.Double), "3", "3.0", "3.0"},
		{types.Of(types.Date), "2024-02-29", `"2024-02-29"`, `"2024-02-29"`},
		{types.Of(types.Date), "1500-01-01", "", ""},
		{types.Of(types.Timestamp), "1969-12-31 23:59:59.999001", `"1969-12-31T23:59:59.999"`, `"1970-01-01T00:00:00.000"`},
		{types.Of(types.Timestamp), "9999-12-31 23:59:59.999999", `"9999-12-31T23:59:59.999"`, ""},
		{types.Of(types.TimestampTZ), "2024-01-01 00:00:00.001+00", `"2024-01-01T00:00:00.001Z"`, `"2024-01-01T00:00:00.001Z"`},
		{types.Of(types.String), long + "ab", `"` + long + `a"`, `"` + long + `b"`},
		{types.Of(types.String), strings.Repeat("\U0010FFFF", 33), `"` + strings.Repeat("\U0010FFFF", 32) + `"`, ""},
		{types.Of(types.Binary), "ab", "", ""},
	} {
		v, err := types.Parse(c.typ, c.value)
		if low, high := bound(c.typ, v, down), bound(c.typ, v, up); err != nil || low != c.low || high != c.high {
			t.Errorf("%s %s lies from %s to %s (%v), want %s to %s", c.typ, c.value, low, high, err, c.low, c.high)
		}
	}
	if got := doubleBound(math.NaN(), up) + doubleBound(math.Inf(-1), down); got != "" {
		t.Errorf("what JSON has no number for gave %s", got)
	}
}

func TestTextBoundsEnclose(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringN(boundCharacters-2, boundCharacters+5, -1).Draw(t, "text")
		for _, way := range []direction{down, up} {
			var got string
			if spelled := textBound(text, way); spelled != "" && (json.Unmarshal([]byte(spelled), &got) != nil || strings.Compare(text, got) == int(way)) {
				t.Fatalf("%s does not bound %q", spelled, text)
			}
		}
	})
}

func TestDecimalBoundsEncloseWhenReadAsDoubles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[1-9][0-9]{0,27}\.[0-9]{10}`).Draw(t, "decimal")
		typ := types.DecimalOf(38, 10)
		v, err := types.Parse(typ, text)
		if err != nil {
			t.Fatal(err)
		}
		exact, _ := new(big.Rat).SetString(text)
		for _, way := range []direction{down, up} {
			if spelled := bound(typ, v, way); spelled != "" {
				double, _ := strconv.ParseFloat(spelled, 64)
				if read, _ := new(big.Rat).SetString(strconv.FormatFloat(double, 'g', -1, 64)); exact.Cmp(read) == int(way) {
					t.Fatalf("%s does not bound %s", spelled, text)
				}
			}
		}
	})
}

func TestSkippingNamesColumnsThatEveryFileDescribes(t *testing.T) {
	var columns types.Schema
	for _, name := range []string{"id", "a b", "NaN", "added", "x,y"} {
		columns = append(columns, types.Column{Name: name, Type: types.Of(types.Double)})
	}
	one, nan, null := parquet.ColumnStatistics{Bounded: true}, parquet.ColumnStatistics{}, parquet.ColumnStatistics{Nulls: 1}
	schema := &Schema{Stored: columns}
	files := []*Add{
		{Stats: schema.Stats(1, []parquet.ColumnStatistics{one, one, one, one, one})},
		{Stats: schema.Stats(1, []parquet.ColumnStatistics{one, null, nan})},
		{Stats: schema.Stats(1, []parquet.ColumnStatistics{nan, nan})},
	}
	for count, want := range map[int]string{1: "id,`a b`,NaN,added", 2: "id,`a b`", 3: ""} {
		if got := schema.Skipping(files[:count]); got[statsColumnsKey] != want || (got[indexedColumnsKey] == "0") != (want == "") {
			t.Errorf("%d files gave %q, want %q", count, got, want)
		}
	}
}

func TestRoundedBoundsAreNotCalledTight(t *testing.T) {
	for _, c := range []struct {
		typ   types.Type
		value string
		wide  bool
	}{
		{types.Of(types.BigInt), "9223372036854775807", false},
		{types.DecimalOf(38, 2), "12.34", false},
		{types.DecimalOf(38, 2), "1234567890123456.78", true},
		{types.Of(types.Timestamp), "2024-01-01 00:00:00.001", false},
		{types.Of(types.Timestamp), "2024-01-01 00:00:00.000001", true},
		{types.Of(types.String), strings.Repeat("a", boundCharacters+1), true},
	} {
		v, err := types.Parse(c.typ, c.value)
		schema := &Schema{Stored: types.Schema{{Name: "x", Type: c.typ}}}
		stats := schema.Stats(1, []parquet.ColumnStatistics{{Bounded: true, Min: v, Max: v}})
		if err != nil || !json.Valid([]byte(stats)) || strings.Contains(stats, `"tightBounds":false`) != c.wide {
			t.Errorf("%s gave %s (%v)", c.value, stats, err)
		}
	}
}
