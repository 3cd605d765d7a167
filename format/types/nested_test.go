package types_test

import (
	"strings"
	"testing"

	"example.com/tablefs/format/types"
)

func field(name string, t types.Type) types.Field { return types.Field{Name: name, Type: t} }

func TestTextBecomesCanonicalOrIsRefused(t *testing.T) {
	integer, text := types.Of(types.Int), types.Of(types.String)
	ints, record := types.ArrayOf(integer), types.StructOf(field("a", integer), field("b", text))
	for _, c := range []struct {
		typ              types.Type
		in, out, problem string
	}{
		{ints, ` [ 1, 3.0, 1e5, "7", null ] `, `[1,3,100000,7,null]`, ""},
		{ints, `[1.5]`, "", `"1.5" is not a valid INT`},
		{ints, `[15e-1]`, "", "not a valid INT"},
		{ints, `[2147483648]`, "", "not a valid INT"},
		{ints, `[1,]`, "", "not JSON"},
		{ints, `{}`, "", "not a JSON array"},
		{types.ArrayOf(types.DecimalOf(38, 2)), `[123456789012345678901234567890123456.7]`, `[123456789012345678901234567890123456.70]`, ""},
		{types.ArrayOf(types.Of(types.Double)), `[1,"nan",1e300]`, `[1.0,"NaN",1e+300]`, ""},
		{types.ArrayOf(types.Of(types.TimestampTZ)), `["2024-01-01T01:00+02"]`, `["2023-12-31 23:00:00+00"]`, ""},
		{record, `{"B":"\u00e9\/\u0001\t\"]"}`, `{"a":null,"b":"é/\u0001\t\"]"}`, ""},
		{record, `{"b":{"x":1}}`, `{"a":null,"b":"{\"x\":1}"}`, ""},
		{types.ArrayOf(types.StructOf(field(strings.Repeat("n", 1000), integer))), "[{}" + strings.Repeat(",{}", 40_000) + "]", "", "over 32 MiB"},
		{record, `{"c":1}`, "", `no field "c"`},
		{record, `{"a":1,"a":2}`, "", "comes twice"},
		{types.MapOf(integer, ints), `{"02":[],"1":null}`, `{"2":[],"1":null}`, ""},
		{types.MapOf(integer, ints), `{"01":[],"1":[]}`, "", "comes twice"},
		{types.Type{Kind: types.Varchar, Length: 2}, "éé", "éé", ""},
		{types.Type{Kind: types.Char, Length: 2}, "abc", "", "too long for CHAR(2)"},
		{types.Of(types.Binary), `a\xff\x41'`, `a\xFFA\x27`, ""},
		{types.Of(types.Binary), `\x4`, "", "not a valid BINARY"},
		{types.Of(types.Binary), `é`, "", "not a valid BINARY"},
	} {
		value, err := types.Parse(c.typ, c.in)
		if got := types.Text(c.typ, value); got != c.out || (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s as %s: got %s, %v; want %s%s", c.in, c.typ, got, err, c.out, c.problem)
		}
	}
}

func TestWidenKeepsEveryValue(t *testing.T) {
	old := types.StructOf(field("b", types.ArrayOf(types.Type{})), field("n", types.Of(types.Int)))
	other := types.StructOf(field("n", types.DecimalOf(3, 2)), field("a", types.Of(types.Date)), field("b", types.ArrayOf(types.Of(types.String))))
	if got, ok := types.Widen(old, other); !ok || got.String() != "STRUCT(b STRING[], n DECIMAL(12,2), a DATE)" {
		t.Errorf("got %s, %t", got, ok)
	}
	for _, kind := range []types.Kind{types.Double, types.String, types.Date} {
		if got, ok := types.Widen(types.ArrayOf(types.Of(types.BigInt)), types.ArrayOf(types.Of(kind))); ok {
			t.Errorf("BIGINT[] and %s[] gave %s", kind, got)
		}
	}
}
