package views_test

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/views"
	"example.com/tablefs/views/vfs"
)

func TestParquetFromAReadOnlyStoreWithLittleMemory(t *testing.T) {
	temporary := t.TempDir()
	f := openFixture(t, t.TempDir())
	f.must(f.send("a.csv", "n\n"+strings.Repeat("1\n2\n3\n", 200_000)))
	want := f.read("t/query/out.parquet")
	f.close()

	t.Setenv("TMPDIR", temporary)
	store, err := engine.Open(context.Background(), f.dir, engine.Options{ReadOnly: true, Memory: 1 << 20})
	f.must(err)
	f.store, f.tree = store, views.New(store)
	defer f.close()
	file := f.lookup("t/query/out.parquet").(vfs.File)
	got := make([]byte, len(want)+1)
	if n, err := file.ReadAt(ctx, got, 0); !errors.Is(err, io.EOF) || string(got[:n]) != want {
		t.Errorf("read %d bytes that differ from the first %d: %v", n, len(want), err)
	}
	if names, err := os.ReadDir(temporary); err != nil || len(names) > 0 {
		t.Errorf("the scratch file has a name: %v, %v", names, err)
	}
	f.must(file.Close())

	// Closing a result that is under way gives back the memory that the next one needs.
	interrupted, interrupt := context.WithCancel(ctx)
	interrupt()
	for range 20 {
		file = f.lookup("t/query/out.parquet").(vfs.File)
		if _, err := file.Size(interrupted); err != nil && !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
		f.must(file.Close())
	}
	f.holds("t/query/out.parquet", want)
}

func TestAFailedQueryHasNoSizeInAnyFormat(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("a.csv", "n\n1\n9223372036854775807\n"))
	for _, name := range []string{"out.csv", "out.jsonl", "out.parquet"} {
		file := f.lookup("t/query/n+n>0/" + name).(vfs.File)
		_, err := file.Size(ctx)
		if _, known := file.KnownSize(); err == nil || known {
			t.Errorf("%s has a size after an overflow: %v", name, err)
		}
		f.must(file.Close())
	}
}

func TestATableWithoutColumnsHasEmptyResults(t *testing.T) {
	f := newFixture(t)
	f.holds("t/query/out.jsonl", "")
	if got := f.read("t/query/out.parquet"); !strings.HasPrefix(got, "PAR1") || !strings.HasSuffix(got, "PAR1") {
		t.Errorf("got %q", got)
	}
}

func TestAColumnSelectedTwiceGetsAnotherName(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("a.csv", "n,n_1\n1,2\n"))
	f.holds("t/query/select:n,n,n_1,n/out.jsonl", `{"n":1,"n_2":1,"n_1":2,"n_3":1}`+"\n")
	if !strings.Contains(f.read("t/query/select:n,n,n_1/out.parquet"), "n_2") {
		t.Error("out.parquet has no column n_2")
	}
}
