package parquet_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	reference "github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/parquet"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// throughDictionary gives text the codes that it has when read from a dictionary page.
func throughDictionary(v *vector.Vector) {
	v.Dictionary = vector.Of(v.Type, types.Value{Text: "unused"})
	codes := map[string]int64{}
	for row := range v.Len() {
		text := string(v.Bytes(row))
		if codes[text] == 0 {
			codes[text] = int64(v.Dictionary.Len())
			v.Dictionary.Append(types.Value{Text: text})
		}
		v.Codes = append(v.Codes, codes[text])
	}
}

func succeeds(t *rapid.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeRandomGroups(t *rapid.T, typ types.Type) (file []byte, groups [][]types.Value) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	var out bytes.Buffer
	w, err := parquet.NewWriter(&out, types.Schema{{Name: "a.b c", Type: typ}})
	succeeds(t, err)
	encoder := w.NewEncoder()
	for range random.IntN(4) {
		var group []types.Value
		for range random.IntN(6) {
			values := formattest.Values(random, typ, 1+random.IntN([]int{9, 9000}[random.IntN(2)]))
			v := vector.Of(typ, values...)
			if typ.IsText() && random.IntN(4) > 0 {
				throughDictionary(v)
			}
			succeeds(t, encoder.Append(&vector.Batch{Rows: len(values), Columns: []*vector.Vector{v}}))
			group = append(group, values...)
		}
		succeeds(t, encoder.Seal())
		succeeds(t, encoder.Flush())
		if len(group) > 0 {
			groups = append(groups, group)
		}
	}
	succeeds(t, w.Close())
	return out.Bytes(), groups
}

func readColumnBack(t *rapid.T, data []byte) (values []types.Value) {
	file, err := parquet.Open(bytes.NewReader(data), int64(len(data)))
	succeeds(t, err)
	var cursor parquet.Cursor
	for reader := file.NewReader(1<<20, 1); int64(len(values)) < file.Rows; {
		slice, err := reader.Next()
		succeeds(t, err)
		cursor.Reset(slice, 0)
		v, err := cursor.Next(slice.Rows)
		succeeds(t, err)
		for row := range v.Len() {
			values = append(values, v.Value(row))
		}
	}
	return values
}

func TestWrittenValuesAreReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, groups := writeRandomGroups(t, rapid.SampledFrom(formattest.Types).Draw(t, "type"))
		if got, want := readColumnBack(t, data), slices.Concat(groups...); !slices.Equal(got, want) {
			t.Fatalf("read %d values that differ from the %d written", len(got), len(want))
		}
	})
}

func TestWrittenStatisticsAreTrue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := types.Of(rapid.SampledFrom([]types.Kind{types.BigInt, types.Date, types.String}).Draw(t, "kind"))
		data, groups := writeRandomGroups(t, typ)
		file, err := reference.OpenFile(bytes.NewReader(data), int64(len(data)))
		succeeds(t, err)
		valueOf := func(v reference.Value) types.Value {
			if typ.IsText() {
				return types.Value{Text: string(v.ByteArray())}
			}
			return types.Value{Int: v.Int64()}
		}
		for i, group := range groups {
			chunk := file.RowGroups()[i].ColumnChunks()[0].(*reference.FileColumnChunk)
			present := slices.DeleteFunc(slices.Clone(group), func(v types.Value) bool { return v.Null })
			if nulls := len(group) - len(present); chunk.NullCount() != int64(nulls) {
				t.Fatalf("%d nulls, want %d", chunk.NullCount(), nulls)
			}
			least, greatest, bounded := chunk.Bounds()
			if !bounded && (len(present) == 0 || typ.IsText()) {
				continue
			}
			if valueOf(least) != slices.MinFunc(present, types.Compare) || valueOf(greatest) != slices.MaxFunc(present, types.Compare) {
				t.Fatalf("the bounds of group %d are not %v and %v", i, least, greatest)
			}
		}
	})
}
