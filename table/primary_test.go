package table_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table"
)

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filledStore has a table t of one load, whose rows arrive shuffled.
func filledStore(t testing.TB, dir string, options table.Options, create, header string, rows int, row func(w io.Writer, i int)) *table.Store {
	options.Create = true
	store, err := table.Open(dir, options)
	succeed(t, err)
	t.Cleanup(func() { succeed(t, store.Close()) })
	succeed(t, store.Execute(t.Context(), create))
	content := bytes.NewBufferString(header + "\n")
	for i := range rows {
		row(content, i*7919%rows)
	}
	target, err := store.Table("t")
	succeed(t, err)
	_, err = target.Load(t.Context(), "rows.csv", content, table.LoadOptions{})
	succeed(t, err)
	return store
}

func bind(t testing.TB, store *table.Store, steps ...string) *table.Query {
	target, err := store.Table("t")
	succeed(t, err)
	q, err := target.Query(t.Context(), steps...)
	succeed(t, err)
	return q
}

func TestStoragePropertiesReachTheWriter(t *testing.T) {
	size := func(properties string) int64 {
		store := filledStore(t, t.TempDir(), table.Options{}, "CREATE TABLE t (s STRING) TBLPROPERTIES ("+properties+")", "s", 10_000,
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
	store, err := table.Open(t.TempDir(), table.Options{Create: true})
	succeed(t, err)
	succeed(t, store.Execute(t.Context(), "CREATE TABLE t (a INT)"))
	for _, setting := range []string{"compression=lz4", "local_dictionary=maybe", "cache_level=page", "column_meta_cache='a,b'"} {
		if err := store.Execute(t.Context(), "ALTER TABLE t SET TBLPROPERTIES ("+setting+")"); !errors.Is(err, fault.Invalid) {
			t.Errorf("%s: got %v", setting, err)
		}
	}
	succeed(t, store.Close())
}
