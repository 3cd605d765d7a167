package nested

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

var (
	leaves = []types.Type{types.Of(types.SmallInt), types.Of(types.BigInt), types.DecimalOf(5, 2), types.DecimalOf(38, 20),
		types.Of(types.Double), types.Of(types.String), types.Of(types.Boolean), types.Of(types.Date), types.Of(types.Binary), {}}
	names    = []string{"a", "B", `q"`, "é"}
	oddities = strings.Fields(`null -0 01 1. 1e2 2.5E-1 1e999 32768 -32768 9223372036854775808 "7" "nan" true tru {} [] "\x" "\u00e9\n" [1,{"x":"]"}]`)
)

func pick[T any](r *rand.Rand, choices []T) T { return choices[r.IntN(len(choices))] }

func someType(r *rand.Rand, depth int) types.Type {
	switch {
	case depth == 3 || depth > 0 && r.IntN(2) == 0:
		return pick(r, leaves)
	case r.IntN(2) == 0:
		return types.ArrayOf(someType(r, depth+1))
	}
	var fields []types.Field
	for _, name := range names[:1+r.IntN(len(names))] {
		fields = append(fields, types.Field{Name: name, Type: someType(r, depth+1)})
	}
	return types.StructOf(fields...)
}

func someJSON(r *rand.Rand, t types.Type) string {
	space := func() string { return pick(r, []string{"", "", "", " ", "\n\t"}) }
	var members []string
	switch {
	case r.IntN(40) == 0:
		return pick(r, oddities)
	case t.Kind == types.Null || r.IntN(10) == 0:
		return "null"
	case t.Kind == types.Array:
		for range r.IntN(4) {
			members = append(members, space()+someJSON(r, t.Element())+space())
		}
		return "[" + strings.Join(members, ",") + space() + "]"
	case t.Kind == types.Struct:
		for _, i := range r.Perm(len(t.Fields()))[r.IntN(2):] {
			field := t.Fields()[i]
			members = append(members, space()+strconv.Quote(strings.ToLower(field.Name))+space()+":"+space()+someJSON(r, field.Type))
		}
		return "{" + strings.Join(members, ",") + space() + "}"
	case t.Kind == types.Double:
		return strconv.FormatFloat(r.NormFloat64()*pick(r, []float64{1, 1e-9, 1e20}), 'g', pick(r, []int{-1, 3, 19}), 64)
	case t.IsExact():
		return strconv.FormatFloat(r.NormFloat64()*300, 'f', r.IntN(int(t.Scale)+1), 64)
	case t.Kind == types.Boolean:
		return strconv.FormatBool(r.IntN(2) == 0)
	}
	return pick(r, []string{`"2024-02-29"`, `"2024-02-29"`, `"2024-03-01"`, `""`, `"a,]\"b"`})
}

func TestRewriteAgreesWithOneValueAtATime(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var canon Canon
	var got vector.Vector
	for range 3000 {
		typ := someType(r, 0)
		good, want := vector.Of(types.Of(types.String)), []types.Value{}
		for range 1 << r.IntN(9) / 2 {
			text := []byte(someJSON(r, typ))
			if r.IntN(4) == 0 {
				text[r.IntN(len(text))] = pick(r, []byte(",:\"[]{}\\0e-\x01\xff"))
			}
			value, err := types.Parse(typ, string(text))
			if err == nil {
				good.Append(types.Value{Text: string(text)})
				want = append(want, value)
			} else if canon.Rewrite(&got, typ, []vector.Span{{End: uint32(len(text))}}, text) {
				t.Fatalf("%q became the %s %s, though %v", text, typ, got.Bytes(0), err)
			}
		}
		if !canon.Rewrite(&got, typ, good.Spans, good.Data) {
			t.Fatalf("%q was refused as %s", good.Data, typ)
		}
		for row, value := range want {
			if got.Value(row) != value {
				t.Fatalf("%q as %s became %v, want %v", good.Bytes(row), typ, got.Value(row), value)
			}
		}
	}
}
