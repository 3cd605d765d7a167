package publish_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"example.com/tablefs/format/parquet"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/segment"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/publish"
	"example.com/tablefs/table/publish/delta"
	"example.com/tablefs/table/publish/destination"
	"example.com/tablefs/table/statements"
)

var ctx = context.Background()

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// fixture is a store with a table, a second opening of it for the publisher, and a destination.
type fixture struct {
	t      tester
	dir    string
	name   string
	store  *engine.Store
	reader *segment.Store
	place  destination.Destination
	ahead  atomic.Int64 // of the publisher's clock
	nextID int
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatalf("%v", err)
	}
}

func newFixture(t tester, script ...string) *fixture {
	f := &fixture{t: t, name: "t"}
	dir, err := os.MkdirTemp("", "publish")
	f.check(err)
	t.Cleanup(func() { f.check(os.RemoveAll(dir)) })
	f.dir = dir
	f.open("store")
	f.publishTo(filepath.Join(dir, "a copy"))
	f.run(script...)
	return f
}

func (f *fixture) open(name string) {
	store, err := engine.Open(context.Background(), filepath.Join(f.dir, name), engine.Options{Create: true, PageRows: 8, BlockBytes: 256})
	f.check(err)
	clock := func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }
	reader, err := segment.Open(context.Background(), filepath.Join(f.dir, name), segment.Options{ReadOnly: true, Clock: clock})
	f.check(err)
	f.store, f.reader = store, reader
	f.t.Cleanup(func() { f.check(reader.Close()); f.check(store.Close()) })
}

func (f *fixture) publishTo(url string) {
	place, err := destination.Open(ctx, url, memory.NewShare(16<<20))
	f.check(err)
	f.place = place
}

func (f *fixture) run(script ...string) {
	f.t.Helper()
	for _, statement := range script {
		f.check(statements.Execute(ctx, f.store, statement))
	}
}

const createTable = `CREATE TABLE t (id BIGINT, "the text" STRING)`

// load adds rows with new ids, in many blocklets.
func (f *fixture) load(rows int) {
	f.t.Helper()
	text := []byte("id,the text\n")
	for range rows {
		f.nextID++
		text = fmt.Appendf(text, "%d,row %d\n", f.nextID, f.nextID)
	}
	t, err := f.store.Table(f.name)
	f.check(err)
	_, err = t.Load(ctx, fmt.Sprint(f.nextID, ".csv"), bytes.NewReader(text), engine.LoadOptions{})
	f.check(err)
}

func (f *fixture) stored() *segment.Table {
	stored, err := f.reader.Table(f.name)
	f.check(err)
	return stored
}

func (f *fixture) try(place destination.Destination, options publish.Options) (publish.Result, error) {
	return publish.Once(ctx, f.reader, f.stored(), place, options)
}

// publish also requires that the copy is then right.
func (f *fixture) publish(options publish.Options) publish.Result {
	f.t.Helper()
	result, err := f.try(f.place, options)
	f.check(err)
	f.requireInStep()
	return result
}

func (f *fixture) log() *delta.Log {
	f.t.Helper()
	log, err := delta.Read(ctx, f.place)
	f.check(err)
	return log
}

func (f *fixture) names(prefix string) (names []string) {
	objects, err := f.place.List(ctx, prefix)
	f.check(err)
	for _, object := range objects {
		names = append(names, object.Name)
	}
	return names
}

func (f *fixture) requireInStep() {
	f.t.Helper()
	log := f.log()
	if got, want := f.copiedRows(log), f.tableRows(); !slices.Equal(got, want) {
		f.t.Fatalf("the copy has\n%q\nand the table\n%q", got, want)
	}
	var want string
	for _, path := range slices.Backward(log.Paths()) {
		want += f.place.URI(path) + "\n"
	}
	if manifest, err := f.place.Get(ctx, delta.Manifest); err != nil || string(manifest) != want || log.Metadata.Name != f.name {
		f.t.Fatalf("the manifest of %q is %q (%v), want %q", log.Metadata.Name, manifest, err, want)
	}
}

func cell(t types.Type, v types.Value) string {
	if v.Null {
		return "|null"
	}
	return fmt.Sprintf("|%q", types.Text(t, v))
}

// tableRows gives the names of the columns, and then the rows in sorted order.
func (f *fixture) tableRows() []string {
	f.t.Helper()
	q, err := f.store.Query(ctx, "SELECT * FROM "+f.name)
	f.check(err)
	defer q.Close()
	var rows []string
	f.check(q.Plan.Batches(ctx, func(batch *vector.Batch) error {
		for i := range batch.Rows {
			var row string
			for _, column := range batch.Columns {
				row += cell(column.Type, column.Value(i))
			}
			rows = append(rows, row)
		}
		return nil
	}))
	slices.Sort(rows)
	return append(q.Plan.Schema().Names(), rows...)
}

// copiedRows is tableRows for the copy, read as an engine would: by name, with null for a missing column.
func (f *fixture) copiedRows(log *delta.Log) []string {
	f.t.Helper()
	if !log.Exists() {
		return nil
	}
	var schema struct{ Fields []struct{ Name string } }
	f.check(json.Unmarshal([]byte(log.Metadata.Schema), &schema))
	var names, rows []string
	for _, field := range schema.Fields {
		names = append(names, field.Name)
	}
	for path, add := range log.Files {
		data, err := f.place.Get(ctx, path)
		f.check(err)
		found := f.fileRows(data, names)
		if int64(len(data)) != add.Size || !strings.HasPrefix(add.Stats, fmt.Sprintf(`{"numRecords":%d,`, len(found))) || !json.Valid([]byte(add.Stats)) {
			f.t.Fatalf("%s has %d bytes and %d rows, unlike %+v", path, len(data), len(found), add)
		}
		rows = append(rows, found...)
	}
	slices.Sort(rows)
	return append(names, rows...)
}

func (f *fixture) fileRows(data []byte, names []string) []string {
	f.t.Helper()
	file, err := parquet.Open(bytes.NewReader(data), int64(len(data)))
	f.check(err)
	slice, err := file.NewReader(1<<30, 1).Next()
	f.check(err)
	rows := make([]string, slice.Rows)
	for i, column := range file.Columns {
		if i >= len(names) || column.Name != names[i] {
			f.t.Fatalf("a file has the column %q, which does not fit %q", column.Name, names)
		}
		var cursor parquet.Cursor
		cursor.Reset(slice, i)
		values, err := cursor.Next(slice.Rows)
		f.check(err)
		for row := range rows {
			rows[row] += cell(column.Type, values.Value(row))
		}
	}
	for row := range rows {
		rows[row] += strings.Repeat("|null", len(names)-len(file.Columns))
	}
	return rows
}
