package views_test

import (
	"context"
	"encoding/csv"
	"errors"
	"path"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/views"
	"example.com/tablefs/views/vfs"
)

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

var ctx = context.Background()

// fixture is a store with one table, t, used as a transport would use it.
type fixture struct {
	failer
	dir   string
	store *engine.Store
	tree  vfs.Tree
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := openFixture(t, t.TempDir())
	t.Cleanup(f.close)
	return f
}

func openFixture(t failer, dir string) *fixture {
	f := &fixture{failer: t, dir: dir}
	f.open()
	_, err := f.tree.Root().(vfs.DirMaker).Mkdir(ctx, "t")
	f.must(err)
	return f
}

func (f *fixture) open() {
	store, err := engine.Open(context.Background(), f.dir, engine.Options{Create: true})
	f.must(err)
	f.store, f.tree = store, views.New(store)
}

func (f *fixture) close() {
	f.must(f.store.Check(ctx))
	f.must(f.store.Close())
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatalf("%v", err)
	}
}

func (f *fixture) fails(err, kind error, words ...string) {
	f.Helper()
	if !errors.Is(err, kind) {
		f.Fatalf("got the error %v, want one of kind %v", err, kind)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			f.Fatalf("%q does not mention %q", err, word)
		}
	}
}

func (f *fixture) lookup(name string) vfs.Node {
	f.Helper()
	node, err := vfs.Resolve(ctx, f.tree.Root(), name)
	f.must(err)
	return node
}

func (f *fixture) create(name string) vfs.Sink {
	f.Helper()
	sink, err := f.lookup(path.Dir(name)).(vfs.Creator).Create(ctx, path.Base(name), vfs.WriteOptions{})
	f.must(err)
	return sink
}

func (f *fixture) finish(sink vfs.Sink, err error) error {
	f.Helper()
	if err == nil {
		err = sink.Prepare(ctx)
	}
	if err != nil {
		f.must(sink.Abort(ctx, err))
		return err
	}
	return sink.Commit(ctx)
}

// send drops a file into t/incoming.
func (f *fixture) send(name, content string) error {
	f.Helper()
	sink := f.create("t/incoming/" + name)
	return f.finish(sink, sink.WriteAt(ctx, []byte(content), 0))
}

func (f *fixture) rename(from, to string) error {
	f.Helper()
	return f.lookup(path.Dir(from)).(vfs.Renamer).Rename(ctx, path.Base(from), f.lookup(path.Dir(to)).(vfs.Dir), path.Base(to))
}

func (f *fixture) read(name string) string {
	f.Helper()
	var text strings.Builder
	f.must(vfs.Cat(ctx, f.tree.Root(), name, &text))
	return text.String()
}

func (f *fixture) holds(name, want string) {
	f.Helper()
	if got := f.read(name); got != want {
		f.Fatalf("%s holds %.2000q, want %.2000q", name, got, want)
	}
}

func (f *fixture) rows(want string) {
	f.Helper()
	f.holds("t/query/out.csv", want)
}

func (f *fixture) names(dir string) []string {
	f.Helper()
	entries, err := f.lookup(dir).(vfs.Dir).List(ctx)
	f.must(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	slices.Sort(names)
	return names
}

func (f *fixture) lists(dir string, want ...string) {
	f.Helper()
	if got := f.names(dir); !slices.Equal(got, want) {
		f.Fatalf("%s lists %q, want %q", dir, got, want)
	}
}

func (f *fixture) column(file, name string, want ...string) {
	f.Helper()
	records, err := csv.NewReader(strings.NewReader(f.read(file))).ReadAll()
	f.must(err)
	var got []string
	for _, record := range records[1:] {
		got = append(got, record[slices.Index(records[0], name)])
	}
	if !slices.Equal(got, want) {
		f.Fatalf("%s has %s %q, want %q", file, name, got, want)
	}
}
