package formattest

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Types has one or more of every kind of column.
var Types = []types.Type{
	types.Of(types.Boolean), types.Of(types.SmallInt), types.Of(types.BigInt), types.DecimalOf(9, 2),
	types.DecimalOf(18, 9), types.DecimalOf(38, 4), types.Of(types.Double), types.Of(types.Date),
	types.Of(types.Timestamp), types.Of(types.TimestampTZ), types.Of(types.String), types.Of(types.String),
}

// Values returns n values of a type in one of the shapes that real columns take:
// scattered, sorted, repeating or in runs, with no nulls, some or only those.
func Values(random *rand.Rand, t types.Type, n int) []types.Value {
	bits := 1 + random.IntN(64)
	distinct := make([]types.Value, []int{1, 3, 40, n, n}[random.IntN(5)]+1)
	for i := range distinct {
		distinct[i] = value(random, t, bits)
	}
	values := make([]types.Value, n)
	for i := range values {
		if values[i] = distinct[i%len(distinct)]; len(distinct) <= n {
			values[i] = distinct[random.IntN(len(distinct))]
		}
	}
	if random.IntN(3) == 0 {
		slices.SortFunc(values, types.Compare)
	}
	nullShare, run := []float64{0, 0, 0, 0.05, 0.5, 0.95}[random.IntN(6)], 1+random.IntN(2)*random.IntN(300)
	for i := 0; i < n; i += run {
		for j, null := i, random.Float64() < nullShare; null && j < min(i+run, n); j++ {
			values[j] = types.NullValue
		}
	}
	return values
}

var (
	oddDoubles = []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1e300, 5e-324}
	words      = []string{"a", "ab", "b", " ", ",", `"`, "\n", "é", "%", "'", "late", strings.Repeat("prefix", 12)}
)

func value(random *rand.Rand, t types.Type, bits int) types.Value {
	x := int64(random.Uint64()) >> (64 - bits)
	switch {
	case t.IsText():
		var text strings.Builder
		for range random.IntN(2 + bits/8) {
			text.WriteString(words[random.IntN(len(words))])
		}
		return types.Value{Text: text.String()}
	case t.Kind == types.Double && random.IntN(20) == 0:
		return types.FloatValue(oddDoubles[random.IntN(len(oddDoubles))])
	case t.Kind == types.Double:
		return types.FloatValue(float64(x) / math.Pow10(bits%4))
	case t.Precision > 19 && bits%2 == 0:
		return types.Value{Int: x, High: x >> 20}
	case t.Kind > types.Date && bits%2 == 0:
		x = x % 1e9 * types.MicrosPerSecond
	}
	for !t.Holds(types.Value{Int: x}) {
		x /= 3
	}
	return types.Value{Int: x}
}

// Options returns writer settings with small pages, so that few rows fill many.
func Options(random *rand.Rand) format.Options {
	return format.Options{
		PageRows:     []int{7, 64, 100, 256}[random.IntN(4)],
		Codec:        format.Codec(random.IntN(3)),
		NoDictionary: random.IntN(4) == 0,
	}
}

// Write stores columns of values as a data file, and returns its footer.
func Write(out io.Writer, schema types.Schema, columns [][]types.Value, blockletRows int, options format.Options) ([]byte, error) {
	w, rows := format.NewWriter(out, options), len(columns[0])
	var encoder format.ChunkEncoder
	for start := 0; start < rows; start += blockletRows {
		end := min(start+blockletRows, rows)
		chunks := make([]format.Chunk, len(schema))
		for i, column := range schema {
			encoder.Reset(column.ID, column.Type, options)
			for page := range slices.Chunk(columns[i][start:end], options.RowsPerPage()) {
				encoder.AppendPage(vector.Of(column.Type, page...))
			}
			chunks[i] = encoder.Finish().Clone()
		}
		if err := w.WriteBlocklet(end-start, chunks); err != nil {
			return nil, err
		}
	}
	return w.Close(schema)
}

// CSV prints rows in the plainest way, as a model of the real printer.
func CSV(columnTypes []types.Type, rows [][]types.Value) string {
	var out strings.Builder
	for _, row := range rows {
		fields := make([]string, len(row))
		for i, v := range row {
			fields[i] = types.Text(columnTypes[i], v)
			if strings.ContainsAny(fields[i], ",\"\r\n") || fields[i] == "" && (!v.Null || len(row) == 1) {
				fields[i] = `"` + strings.ReplaceAll(fields[i], `"`, `""`) + `"`
			}
		}
		out.WriteString(strings.Join(fields, ",") + "\n")
	}
	return out.String()
}
