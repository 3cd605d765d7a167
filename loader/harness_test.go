package loader_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/loader"
	"example.com/tablefs/loader/infer"
)

// memoryTarget keeps data files in memory.
type memoryTarget struct {
	files   []loader.DataFile
	created int
}

type memoryFile struct{ bytes.Buffer }

func (f *memoryFile) ReadAt(dst []byte, offset int64) (int, error) {
	return bytes.NewReader(f.Bytes()).ReadAt(dst, offset)
}

func (t *memoryTarget) Create() (loader.DataFile, error) {
	t.created++
	t.files = append(t.files, new(memoryFile))
	return t.files[len(t.files)-1], nil
}

func (t *memoryTarget) Remove(file loader.DataFile) error {
	at := slices.Index(t.files, file)
	if at < 0 {
		return errors.New("no such file")
	}
	t.files = slices.Delete(t.files, at, at+1)
	return nil
}

// table is the least that successive loads need.
type table struct {
	options loader.Options
	schema  types.Schema
	settled infer.Settled
	files   []loader.Written
	last    *loader.Result
	target  *memoryTarget
}

// tiny makes the smallest inputs span pages, blocklets and files.
var tiny = loader.Options{BlockBytes: 16, FileBytes: 300, Format: format.Options{PageRows: 2}}

func (t *table) set(tb testing.TB, properties string) *table {
	tb.Helper()
	for property := range strings.FieldsSeq(properties) {
		name, value, _ := strings.Cut(property, "=")
		if known, err := t.options.Set(name, value); !known || err != nil {
			tb.Fatalf("Set(%s): %v, %v", property, known, err)
		}
	}
	return t
}

func (t *table) request(source loader.Source) loader.Request {
	t.target = new(memoryTarget)
	return loader.Request{
		Name: "a.csv", Table: "t", Source: source, Target: t.target, Budget: memory.NewBudget(memory.DefaultLimit),
		Options: t.options, Schema: t.schema, EmptyTable: len(t.files) == 0, Settled: t.settled,
	}
}

func sourceOf(text string) loader.Source {
	return loader.Complete(strings.NewReader(text), int64(len(text)))
}

func (t *table) load(text string) error {
	result, err := loader.Load(context.Background(), t.request(sourceOf(text)))
	if err != nil {
		return err
	}
	if hash := xxh3.HashString128(text).Bytes(); hash != result.Hash || result.Bytes != int64(len(text)) {
		return fmt.Errorf("the hash or the size (%d) is not that of the input", result.Bytes)
	}
	if len(t.target.files) != len(result.Files) {
		return fmt.Errorf("%d files remain for a result of %d", len(t.target.files), len(result.Files))
	}
	t.accept(result)
	return nil
}

func (t *table) accept(result *loader.Result) {
	t.schema, t.settled, t.files, t.last = result.Schema, result.Settled, append(t.files, result.Files...), result
}

// failer is what testing.TB and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(tb failer, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatalf("%v", err)
	}
}

// rows verifies the data files and reads them back as text, with "" for null.
func (t *table) rows(tb failer) (rows [][]string) {
	for _, written := range t.files {
		file, err := format.Open("test", written.File, written.Footer, nil)
		must(tb, err)
		must(tb, file.Verify())
		for blocklet := range file.Blocklets() {
			first := len(rows)
			rows = append(rows, make([][]string, file.BlockletRows(blocklet))...)
			for _, column := range t.schema {
				for i, cell := range readColumn(tb, file, blocklet, column) {
					rows[first+i] = append(rows[first+i], cell)
				}
			}
		}
	}
	return rows
}

func readColumn(tb failer, file *format.File, blocklet int, column types.Column) (cells []string) {
	info, err := file.Info(blocklet, column.ID)
	must(tb, err)
	if !info.HasValues() {
		return make([]string, file.BlockletRows(blocklet))
	}
	chunk, err := file.Chunk(blocklet, column.ID)
	must(tb, err)
	var scratch format.Scratch
	var stored, cast vector.Vector
	for number := range file.Pages(blocklet) {
		page, err := chunk.Page(number, nil, &scratch)
		must(tb, err)
		page.Read(&stored, nil, &scratch)
		must(tb, cast.Cast(&stored, column.Type))
		for i := range cast.Len() {
			cells = append(cells, types.Text(column.Type, cast.Value(i)))
		}
	}
	return cells
}

// show writes the table as "a|b/1|2/3|4".
func (t *table) show(tb failer) string {
	lines := []string{strings.Join(t.schema.Names(), "|")}
	for _, row := range t.rows(tb) {
		lines = append(lines, strings.Join(row, "|"))
	}
	return strings.Join(lines, "/")
}
