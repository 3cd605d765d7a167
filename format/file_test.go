package format_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format"
	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
)

func randomFile(t rapid.TB, seed uint64, rows int) (data []byte, schema types.Schema, columns [][]types.Value) {
	random := rand.New(rand.NewPCG(seed, 0))
	for i, typ := range formattest.Types {
		schema = append(schema, types.Column{ID: types.ColumnID(i + 1), Name: fmt.Sprint("c", i), Type: typ})
		columns = append(columns, formattest.Values(random, typ, rows))
	}
	var out bytes.Buffer
	if _, err := formattest.Write(&out, schema, columns, rows/2+random.IntN(rows)+1, formattest.Options(random)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), schema, columns
}

func open(data []byte, cache *memory.Cache) (*format.File, error) {
	footer, err := format.ReadFooter("x.data", bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return format.Open("x.data", bytes.NewReader(data), footer, cache)
}

// readColumn reads every row, or with a stride only some of each page's.
func readColumn(f *format.File, id types.ColumnID, stride int) (values []types.Value, ordinals []int, err error) {
	var scratch format.Scratch
	var v vector.Vector
	var buffer format.ReadBuffer
	reader := memory.NewReader()
	for b := range f.Blocklets() {
		chunk, err := f.Chunk(b, id)
		if err != nil {
			return nil, nil, err
		}
		for p := range f.Pages(b) {
			page, err := chunk.Borrow(p, nil, reader, &buffer, &scratch)
			if err != nil {
				return nil, nil, err
			}
			var rows []uint32
			for row := 0; row < f.PageLen(b, p); row += stride {
				rows, ordinals = append(rows, uint32(row)), append(ordinals, int(f.FirstRow(b))+p*f.PageRows()+row)
			}
			if stride == 1 {
				rows = nil
			}
			page.Read(&v, rows, &scratch)
			for i := range v.Len() {
				values = append(values, v.Value(i))
			}
		}
	}
	return values, ordinals, nil
}

func TestFileGivesBackItsValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, schema, columns := randomFile(t, rapid.Uint64().Draw(t, "seed"), 1500)
		budget := memory.NewBudget(rapid.Int64Range(1, 200_000).Draw(t, "memory"))
		f, err := open(data, budget.Cache())
		if err == nil {
			err = f.Verify()
		}
		if err != nil {
			t.Fatal(err)
		}
		for i, column := range schema {
			for _, stride := range []int{1, 2, 17, 101} {
				values, ordinals, err := readColumn(f, column.ID, stride)
				if err != nil || len(values) != len(ordinals) {
					t.Fatalf("%s: %d values for %d rows: %v", column.Type, len(values), len(ordinals), err)
				}
				for j, row := range ordinals {
					if values[j] != columns[i][row] {
						t.Fatalf("%s row %d: got %v, want %v", column.Type, row, values[j], columns[i][row])
					}
				}
			}
		}
		if held := budget.Cache().Bytes(); held > budget.Limit() {
			t.Fatalf("the cache holds %d bytes of a budget of %d", held, budget.Limit())
		}
	})
}

func TestEveryFlippedByteAndCutIsFound(t *testing.T) {
	data, schema, columns := randomFile(t, 1, 40)
	check := func(what string, damaged []byte) {
		f, err := open(damaged, memory.NewBudget(1).Cache()) // so pages are borrowed here, and kept by Verify
		if err == nil {
			for i, column := range schema {
				if values, _, err := readColumn(f, column.ID, 1); err == nil && !slices.Equal(values, columns[i]) {
					t.Fatalf("%s gave wrong rows", what)
				}
			}
			err = f.Verify()
		}
		if !errors.Is(err, fault.Damaged) || !strings.Contains(err.Error(), "x.data") {
			t.Fatalf("%s: got %v, want damage that names the file", what, err)
		}
	}
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 0x10
		check(fmt.Sprint("flipping byte ", i), flipped)
		check(fmt.Sprint("cutting at ", i), data[:i])
	}
}

func TestNewerVersionIsRefused(t *testing.T) {
	footer := []byte{format.Version + 1}
	footer = binary.LittleEndian.AppendUint32(footer, crc32.Checksum(footer, crc32.MakeTable(crc32.Castagnoli)))
	if _, err := format.Open("x.data", nil, footer, nil); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Fatalf("got %v, want advice to upgrade", err)
	}
}

func TestTextFallsBackWhenItsDictionaryStopsPaying(t *testing.T) {
	schema := types.Schema{{ID: 1, Name: "s", Type: types.Of(types.String)}}
	values := make([]types.Value, 10*format.PageRows)
	for i := range values {
		values[i].Text = fmt.Sprint("value number ", max(i-format.PageRows, 0))
	}
	for codec, name := range map[format.Codec]string{format.Snappy: "text, snappy", format.Zstd: "text, zstd"} {
		var out, described bytes.Buffer
		_, err := formattest.Write(&out, schema, [][]types.Value{values}, len(values), format.Options{Codec: codec})
		f, openErr := open(out.Bytes(), nil)
		if err := errors.Join(err, openErr); err != nil {
			t.Fatal(err)
		}
		if err := f.Describe(&described); err != nil || !strings.Contains(described.String(), name) || !strings.Contains(described.String(), "dictionary codes") {
			t.Errorf("want both codes and %q, got %v\n%s", name, err, &described)
		}
		if got, _, err := readColumn(f, 1, 1); err != nil || !slices.Equal(got, values) {
			t.Errorf("%s: the values changed: %v", codec, err)
		}
	}
}

// FuzzFile mends the footer's checksum, so that mutations reach its parser.
func FuzzFile(f *testing.F) {
	for seed := range uint64(4) {
		data, _, _ := randomFile(f, seed, 30)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		footer, err := format.ReadFooter("x.data", bytes.NewReader(data), int64(len(data)))
		if err != nil || len(footer) < 4 {
			return
		}
		end := len(footer) - 4
		binary.LittleEndian.PutUint32(footer[end:], crc32.Checksum(footer[:end], crc32.MakeTable(crc32.Castagnoli)))
		file, err := format.Open("x.data", bytes.NewReader(data), footer, nil)
		if err == nil && file.Rows() < 1<<16 {
			err = errors.Join(file.Describe(io.Discard), file.Verify())
		}
		if err != nil && !errors.Is(err, fault.Damaged) {
			t.Fatalf("got %v, want damage", err)
		}
	})
}

func TestDictionaryEndsAtALongTailButNotAtALargeSet(t *testing.T) {
	schema := types.Schema{{ID: 1, Name: "s", Type: types.Of(types.String)}}
	random := rand.New(rand.NewPCG(1, 0))
	for want, draw := range map[string]func() int{
		"10 dictionary codes": func() int { return random.IntN(5000) },
		" 2 dictionary codes": func() int { return random.IntN(1e9) * min(random.IntN(5), 1) },
	} {
		values := make([]types.Value, 10*format.PageRows)
		for i := range values {
			values[i].Text = fmt.Sprint("visitor ", draw())
		}
		var out, described bytes.Buffer
		_, err := formattest.Write(&out, schema, [][]types.Value{values}, len(values), format.Options{})
		f, openErr := open(out.Bytes(), nil)
		if err := errors.Join(err, openErr); err != nil {
			t.Fatal(err)
		}
		if err := f.Describe(&described); err != nil || !strings.Contains(described.String(), want) {
			t.Errorf("want %q, got %v\n%s", want, err, &described)
		}
	}
}
