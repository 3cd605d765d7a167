package format_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/tablefs/format"
	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// copyOfNested stores one column, copies its chunks as they are to a second file, and checks that one.
func copyOfNested(t types.Type, values []types.Value, options format.Options) (*format.File, error) {
	schema := types.Schema{{ID: 1, Name: "n", Type: t}}
	var first, second bytes.Buffer
	footer, err := formattest.Write(&first, schema, [][]types.Value{values}, len(values), options)
	if err != nil {
		return nil, err
	}
	file, err := format.Open("first", bytes.NewReader(first.Bytes()), footer, nil)
	if err != nil {
		return nil, err
	}
	chunk, _, err := file.RawChunk(0, 1)
	w := format.NewWriter(&second, options)
	if err == nil {
		err = w.WriteBlocklet(len(values), []format.Chunk{chunk})
	}
	if err == nil {
		footer, err = w.Close(schema)
	}
	if err == nil {
		file, err = format.Open("second", bytes.NewReader(second.Bytes()), footer, nil)
	}
	if err != nil {
		return nil, err
	}
	return file, file.Verify()
}

func checkNested(t types.Type, values []types.Value, options format.Options) error {
	file, err := copyOfNested(t, values, options)
	if err != nil {
		return err
	}
	if schema, err := file.Schema(); err != nil || schema[0].Type != t {
		return fmt.Errorf("the schema came back as %v, %w", schema, err)
	}
	chunk, err := file.Chunk(0, 1)
	if err != nil {
		return err
	}
	var scratch format.Scratch
	var read vector.Vector
	for i := range file.Pages(0) {
		page, err := chunk.Page(i, nil, &scratch)
		if err != nil {
			return err
		}
		page.Read(&read, nil, &scratch)
		for row := range file.PageLen(0, i) {
			if got, want := read.Value(row), values[i*file.PageRows()+row]; got != want {
				return fmt.Errorf("page %d, row %d: got %.200v, want %.200v", i, row, got, want)
			}
		}
	}
	return file.Describe(io.Discard)
}

func TestNestedValuesComeBack(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		typ, values := formattest.NestedType(random, 4), make([]types.Value, 8+random.IntN(300))
		for i := range values {
			values[i] = formattest.RandomTree(random, typ).Flat(typ)
			if parsed, err := types.Parse(typ, values[i].Text); !values[i].Null && parsed != values[i] {
				t.Fatalf("seed %d: %s as a %s became %s, %v", seed, values[i].Text, typ, parsed.Text, err)
			}
		}
		if err := checkNested(typ, values, formattest.Options(random)); err != nil {
			t.Fatalf("seed %d, %s: %v", seed, typ, err)
		}
	}
}

func TestAChildPageMayBeEmptyOrVeryLong(t *testing.T) {
	for _, kind := range []types.Kind{types.BigInt, types.String, types.Double} {
		for _, run := range []int{1, 70_000} {
			typ, elements := types.ArrayOf(types.Of(kind)), make([]string, 150_000)
			for i := range elements {
				if elements[i] = fmt.Sprint(i / run); i/run == 1 {
					elements[i] = "null"
				}
			}
			long, err := types.Parse(typ, "["+strings.Join(elements, ",")+"]")
			if err == nil {
				err = checkNested(typ, []types.Value{{Text: "[]"}, long, types.NullValue}, format.Options{PageRows: 1})
			}
			if err != nil {
				t.Errorf("%s in runs of %d: %v", typ, run, err)
			}
		}
	}
}

func TestAValueOfAnotherShapeIsNotStored(t *testing.T) {
	typ := types.StructOf(types.Field{Name: "a", Type: types.Of(types.Int)})
	for _, text := range []string{`{}`, `{"b":1}`, `{"a":1,"b":1}`, `{"a":"x"}`} {
		if _, err := copyOfNested(typ, []types.Value{{Text: text}}, format.Options{}); err == nil || !strings.Contains(err.Error(), "cannot store") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
