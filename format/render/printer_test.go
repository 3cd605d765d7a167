package render_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

func TestPrinterAndRulerAgreeWithThePlainModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		columnTypes := rapid.SliceOfN(rapid.SampledFrom(formattest.Types), 1, 6).Draw(t, "types")
		var csv render.Printer
		for range 4 {
			batch := vector.Batch{Rows: 1 + random.IntN(400)}
			rows := make([][]types.Value, batch.Rows)
			for _, typ := range columnTypes {
				values := formattest.Values(random, typ, batch.Rows)
				batch.Columns = append(batch.Columns, vector.Of(typ, values...))
				for i, value := range values {
					rows[i] = append(rows[i], value)
				}
			}
			want := formattest.CSV(columnTypes, rows)
			if got := string(csv.Append(nil, &batch)); got != want {
				t.Fatalf("printed\n%s\nwant\n%s", got, want)
			}
			if got := new(render.Ruler).Batch(&batch); got != len(want) {
				t.Fatalf("measured %d bytes, want %d", got, len(want))
			}
		}
	})
}

func TestNumbersAroundEveryPowerOfTen(t *testing.T) {
	for scale := range 10 {
		typ := types.DecimalOf(38, scale)
		v, rows := vector.Of(typ), [][]types.Value(nil)
		for digits := range 19 {
			power := int64(types.Pow10(digits).Lo)
			for _, x := range []int64{power - 1, power, -power, 1 - power, -1 << 63} {
				v.Append(types.Value{Int: x})
				rows = append(rows, []types.Value{{Int: x}})
			}
		}
		batch, want := &vector.Batch{Rows: v.Len(), Columns: []*vector.Vector{v}}, formattest.CSV([]types.Type{typ}, rows)
		if got := string(new(render.Printer).Append(nil, batch)); got != want || new(render.Ruler).Batch(batch) != len(want) {
			t.Errorf("scale %d: printed\n%s\nwant\n%s", scale, got, want)
		}
	}
}

func TestRecord(t *testing.T) {
	if got := string(render.AppendRecord(render.AppendRecord(nil, "a", "", `b,"c"`), "")); got != "a,,\"b,\"\"c\"\"\"\n\"\"\n" {
		t.Errorf("got %q", got)
	}
}

func TestShortDoublesAndWholeSeconds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columnTypes := []types.Type{types.Of(types.Double), types.Of(types.Timestamp)}
		batch := &vector.Batch{Rows: 200, Columns: []*vector.Vector{vector.Of(columnTypes[0]), vector.Of(columnTypes[1])}}
		var rows [][]types.Value
		for range batch.Rows {
			number := float64(rapid.Int64Range(-1e16, 1e16).Draw(t, "digits")) / math.Pow10(rapid.IntRange(0, 10).Draw(t, "places"))
			row := []types.Value{types.FloatValue(number), {Int: rapid.Int64Range(-1e6, 1e6).Draw(t, "seconds") * types.MicrosPerSecond}}
			batch.Columns[0].Append(row[0])
			batch.Columns[1].Append(row[1])
			rows = append(rows, row)
		}
		want := formattest.CSV(columnTypes, rows)
		if got := string(new(render.Printer).Append(nil, batch)); got != want || new(render.Ruler).Batch(batch) != len(want) {
			t.Fatalf("printed\n%s\nwant\n%s", got, want)
		}
	})
}

func TestJSONLinesAgreesWithThePlainModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var schema types.Schema
		for _, typ := range rapid.SliceOfN(rapid.SampledFrom(formattest.Types), 1, 6).Draw(t, "types") {
			schema = append(schema, types.Column{Name: rapid.String().Draw(t, "name"), Type: typ})
		}
		printer, ruler := render.Printer{Style: render.JSONLines(schema)}, render.Ruler{Style: render.JSONLines(schema)}
		for range 4 {
			batch := vector.Batch{Rows: 1 + random.IntN(400)}
			for _, column := range schema {
				batch.Columns = append(batch.Columns, vector.Of(column.Type, formattest.Values(random, column.Type, batch.Rows)...))
			}
			var want []byte
			for row := range batch.Rows {
				for i, name := range schema.DistinctNames() {
					want = append(types.AppendJSONString(append(want, "{,"[min(i, 1)]), name), ':')
					want = types.AppendJSON(want, schema[i].Type, batch.Columns[i].Value(row))
				}
				want = append(want, "}\n"...)
			}
			if got := printer.Append(nil, &batch); string(got) != string(want) || ruler.Batch(&batch) != len(want) {
				t.Fatalf("measured %d of %d bytes and printed\n%s\nwant\n%s", ruler.Batch(&batch), len(want), got, want)
			}
		}
	})
}

func TestJSONEscapesEveryByteAtEveryPlace(t *testing.T) {
	schema := types.Schema{{Name: "s", Type: types.Of(types.String)}}
	for c := range 128 {
		for place := range 18 {
			text := strings.Repeat("é", 9)[:place&^1] + "x"[:place&1] + string(rune(c))
			batch := &vector.Batch{Rows: 1, Columns: []*vector.Vector{vector.Of(schema[0].Type, types.Value{Text: text})}}
			line := (&render.Printer{Style: render.JSONLines(schema)}).Append(nil, batch)
			var got map[string]string
			if err := json.Unmarshal(line, &got); err != nil || got["s"] != text {
				t.Fatalf("%q printed as %q: %v", text, line, err)
			}
		}
	}
}
