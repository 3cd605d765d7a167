package format_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/format"
	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/types"
)

func openBytes(t *testing.T, data []byte) *format.File {
	t.Helper()
	file, err := format.OpenReader("test", bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func goRows[T any](file *format.File) (rows []T, err error) {
	for row, err := range format.ReadRows[T](file) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func randomColumn(random *rand.Rand, typ types.Type, n int) (values []types.Value) {
	if !typ.IsNested() {
		return formattest.Values(random, typ, n)
	}
	for range n {
		values = append(values, formattest.RandomTree(random, typ).Flat(typ))
	}
	return values
}

func TestRandomValuesSurviveGoValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		var schema types.Schema
		var columns [][]types.Value
		for i, typ := range append(slices.Clone(formattest.Types), formattest.NestedType(random, 3)) {
			schema = append(schema, types.Column{ID: types.ColumnID(i + 1), Name: fmt.Sprint("c", i), Type: typ})
			columns = append(columns, randomColumn(random, typ, 300))
		}
		var first, second bytes.Buffer
		if _, err := formattest.Write(&first, schema, columns, 128, formattest.Options(random)); err != nil {
			t.Fatal(err)
		}
		rows, err := goRows[[]any](openBytes(t, first.Bytes()))
		if err = errors.Join(err, format.WriteRows(&second, schema, slices.Values(rows))); err != nil {
			t.Fatal(err)
		}
		got := make([][]types.Value, len(schema))
		for batch, err := range openBytes(t, second.Bytes()).Batches() {
			if err != nil {
				t.Fatal(err)
			}
			for i, v := range batch.Columns {
				for row := range batch.Rows {
					got[i] = append(got[i], v.Value(row))
				}
			}
		}
		for i := range schema {
			if !slices.Equal(got[i], columns[i]) {
				t.Fatalf("a column of %s came back changed", schema[i].Type)
			}
		}
	}
}

func TestGoRowsFillSeveralBlocklets(t *testing.T) {
	type row struct {
		N     int
		Text  string
		Never *bool
		Tags  []string
	}
	rows := make([]row, 9000)
	for i := range rows {
		rows[i] = row{N: i, Text: strings.Repeat(fmt.Sprint(i), 3), Tags: []string{fmt.Sprint(i % 7)}}
	}
	rows[3000].Text = strings.Repeat("long", 5<<20) // it ends a page early
	var data bytes.Buffer
	if err := format.WriteRows(&data, nil, slices.Values(rows)); err != nil {
		t.Fatal(err)
	}
	file := openBytes(t, data.Bytes())
	got, err := goRows[row](file)
	if err = errors.Join(err, file.Verify()); err != nil || file.Blocklets() < 2 || !reflect.DeepEqual(got, rows) {
		t.Fatalf("%d rows in %d blocklets differ from those written: %v", len(got), file.Blocklets(), err)
	}
	if some, err := goRows[struct{ N int16 }](file); err != nil || some[8999].N != 8999 {
		t.Fatal("one column alone:", err)
	}
	data.Bytes()[100] ^= 1
	if _, err := goRows[row](openBytes(t, data.Bytes())); !errors.Is(err, format.ErrDamaged) {
		t.Fatal("a changed byte gave", err)
	}
}

func TestFileOfNoRowsKeepsItsSchema(t *testing.T) {
	var data bytes.Buffer
	if err := format.WriteRows(&data, nil, slices.Values([]struct{ N int }{})); err != nil {
		t.Fatal(err)
	}
	if rows, err := goRows[struct{ N int }](openBytes(t, data.Bytes())); len(rows) > 0 || err != nil {
		t.Fatal(rows, err)
	}
}

func TestWriteRowsRefusesBadSchemas(t *testing.T) {
	n := types.Column{Name: "n", Type: types.Of(types.Int)}
	for _, schema := range []types.Schema{{}, {n, n}, {n, {Name: "unfilled", Type: n.Type}}, {{Name: "n", Type: types.DecimalOf(99, 0)}}} {
		if err := format.WriteRows(new(bytes.Buffer), schema, slices.Values([]struct{ N int }{{1}})); !errors.Is(err, format.ErrInvalid) {
			t.Errorf("%v gave %v", schema, err)
		}
	}
	type tree struct{ Children []*tree }
	if err := format.WriteRows(new(bytes.Buffer), nil, slices.Values([]tree{})); !errors.Is(err, format.ErrInvalid) {
		t.Error("a recursive type gave", err)
	}
}
