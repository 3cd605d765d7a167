package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filledStore has a table t of one load, whose rows arrive shuffled.
func filledStore(t testing.TB, dir string, options engine.Options, create, header string, rows int, row func(w io.Writer, i int)) *engine.Store {
	options.Create = true
	store, err := engine.Open(context.Background(), dir, options)
	succeed(t, err)
	t.Cleanup(func() { succeed(t, store.Close()) })
	succeed(t, statements.Execute(t.Context(), store, create))
	content := bytes.NewBufferString(header + "\n")
	for i := range rows {
		row(content, i*7919%rows)
	}
	target, err := store.Table("t")
	succeed(t, err)
	_, err = target.Load(t.Context(), "rows.csv", content, engine.LoadOptions{})
	succeed(t, err)
	return store
}

func bind(t testing.TB, store *engine.Store, steps ...string) *engine.Query {
	target, err := store.Table("t")
	succeed(t, err)
	q, err := target.Query(t.Context(), steps...)
	succeed(t, err)
	return q
}

func TestKeysLeaveFewPagesToRead(t *testing.T) {
	long := strings.Repeat("p", 100)
	for _, c := range []struct {
		properties, filter, index string
		rows, mostPages           int
	}{
		{"sort_columns='url'", "url = '" + long + "07777'", "primary index", 1, 1},
		{"sort_columns='url'", "url like '" + long + "0777%'", "primary index", 10, 2},
		{"sort_columns='kind,url'", "url >= '" + long + "19900' and kind = 3", "primary index", 10, 4},
		{"sort_columns='kind,url', cache_level=block, column_meta_cache='n'", "kind in (2, 7) and url = '" + long + "07777'", "primary index", 1, 4},
		{"bucket_columns='n', bucket_number='16'", "n in (5000, 15000)", "buckets", 2, 90},
	} {
		store := filledStore(t, t.TempDir(), engine.Options{PageRows: 32, BlockBytes: 64 << 10},
			"CREATE TABLE t (kind INT, url STRING, n BIGINT) TBLPROPERTIES ("+c.properties+")", "kind,url,n", 20_000,
			func(w io.Writer, i int) { _, _ = fmt.Fprintf(w, "%d,%s%05d,%d\n", i%10, long, i, i) })
		q := bind(t, store, c.filter, "select:_load")
		got, err := q.Plan.Explain(t.Context())
		q.Close()
		succeed(t, err)
		var pages, all, rows int
		_, err = fmt.Sscanf(got[strings.Index(got, "pages read"):], "pages read: %d of %d\nrows returned: %d", &pages, &all, &rows)
		if err != nil || rows != c.rows || pages > c.mostPages || !strings.Contains(got, c.index+": skips") {
			t.Errorf("with %s, want %d rows from at most %d pages by the %s:\n%s", c.properties, c.rows, c.mostPages, c.index, got)
		}
	}
}

func TestStoragePropertiesReachTheWriter(t *testing.T) {
	size := func(properties string) int64 {
		store := filledStore(t, t.TempDir(), engine.Options{}, "CREATE TABLE t (s STRING) TBLPROPERTIES ("+properties+")", "s", 10_000,
			func(w io.Writer, i int) { _, _ = fmt.Fprintf(w, "some repeated words %d\n", i*i%997%20) })
		q := bind(t, store)
		defer q.Close()
		return q.Snapshot.Segments()[0].Bytes
	}
	const plain = "local_dictionary=false, compression="
	none, snappy, zstd, coded := size(plain+"none"), size(plain+"snappy"), size(plain+"zstd"), size("compression=none")
	if none <= snappy || snappy <= zstd || coded >= none/10 {
		t.Errorf("bytes with none %d, snappy %d, zstd %d, a dictionary %d", none, snappy, zstd, coded)
	}
}

func TestBadStoragePropertiesAreRefused(t *testing.T) {
	store, err := engine.Open(context.Background(), t.TempDir(), engine.Options{Create: true})
	succeed(t, err)
	succeed(t, statements.Execute(t.Context(), store, "CREATE TABLE t (a INT)"))
	for _, setting := range []string{"compression=lz4", "local_dictionary=maybe", "cache_level=page", "column_meta_cache='a,b'"} {
		if err := statements.Execute(t.Context(), store, "ALTER TABLE t SET TBLPROPERTIES ("+setting+")"); !errors.Is(err, fault.Invalid) {
			t.Errorf("%s: got %v", setting, err)
		}
	}
	succeed(t, store.Close())
}

// BenchmarkKeyLookup shows how a lookup grows with the table. Small blocklets stand in for many more rows.
func BenchmarkKeyLookup(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		dir := b.TempDir()
		warm := filledStore(b, dir, engine.Options{PageRows: 256, BlockBytes: 32 << 10},
			"CREATE TABLE t TBLPROPERTIES (sort_columns='id')", "id,a,b,c,d,e,f,g", rows,
			func(w io.Writer, i int) {
				_, _ = fmt.Fprintf(w, "%d,%d,%d,%d,k%d,%d,%d,%d\n", i, i%7, i%11, i%13, i%17, i%19, i%23, i%29)
			})
		lookUp := func(b *testing.B, store *engine.Store, i int) {
			q, found := bind(b, store, fmt.Sprint("id=", i*7919%rows)), 0
			defer q.Close()
			succeed(b, q.Plan.Batches(b.Context(), func(batch *vector.Batch) error { found += batch.Rows; return nil }))
			if found != 1 {
				b.Fatalf("found %d rows", found)
			}
		}
		b.Run(fmt.Sprint("warm/", rows), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				lookUp(b, warm, i%100)
			}
		})
		b.Run(fmt.Sprint("first/", rows), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				store, err := engine.Open(context.Background(), dir, engine.Options{ReadOnly: true})
				succeed(b, err)
				lookUp(b, store, i)
				succeed(b, store.Close())
			}
		})
	}
}
