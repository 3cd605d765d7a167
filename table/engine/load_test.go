package engine_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t *testing.T, dir string, options engine.Options) *engine.Store {
	t.Helper()
	store, err := engine.Open(context.Background(), dir, options)
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(store.Check(context.Background()), store.Close())) })
	return store
}

// save writes each content to a data.csv in a directory of its own.
func save(t *testing.T, contents ...string) (paths []string) {
	for _, content := range contents {
		path := filepath.Join(t.TempDir(), "data.csv")
		must(t, os.WriteFile(path, []byte(content), 0o600))
		paths = append(paths, path)
	}
	return paths
}

func wantRows(t *testing.T, store *engine.Store, want string, steps ...string) {
	t.Helper()
	sales, err := store.Table("sales")
	must(t, err)
	got, err := printed(sales.Query(t.Context(), steps...))
	if must(t, err); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFilesLoadTogetherAndOnce(t *testing.T) {
	store := openStore(t, t.TempDir(), engine.Options{Create: true})
	paths := save(t, "n\n1\n", "n,m\n2.5,x\n", "n\n1\n")
	var done, total int64
	options := engine.LoadOptions{Progress: func(d, of int64) { done, total = d, of }}
	for run := range 2 {
		loads, err := statements.LoadInto(t.Context(), store, "sales", paths, options)
		must(t, err)
		for i, load := range loads {
			if (load.Status == manifest.Duplicate) != (run == 1 || i == 2) {
				t.Errorf("run %d: file %d is %s", run, i, load.Status)
			}
		}
		wantRows(t, store, "n,m\n1.0,\n2.5,x\n")
	}
	if done != 18 || total != 18 {
		t.Errorf("progress ended at %d of %d", done, total)
	}
}

func TestOneBadFileLoadsNone(t *testing.T) {
	store := openStore(t, t.TempDir(), engine.Options{Create: true})
	_, err := statements.LoadInto(t.Context(), store, "sales", save(t, "a,b\n1,2\n", "a,b\n1,2,3\n"), engine.LoadOptions{})
	if !errors.Is(err, fault.BadData) {
		t.Errorf("got %v", err)
	}
	if names, err := store.Tables(); len(names) > 0 || err != nil {
		t.Errorf("the store has the tables %q, %v", names, err)
	}
}

func TestReadOnlyStoreSeesAnotherWritersLoad(t *testing.T) {
	dir := t.TempDir()
	sales, err := openStore(t, dir, engine.Options{Create: true}).CreateTable(t.Context(), "sales")
	must(t, err)
	reader := openStore(t, dir, engine.Options{ReadOnly: true})
	_, err = sales.Load(t.Context(), "a.csv", strings.NewReader("n\n1\n9\n"), engine.LoadOptions{})
	must(t, err)
	wantRows(t, reader, "n\n9\n", "n>5")
	if _, err := statements.LoadInto(t.Context(), reader, "sales", save(t, "n\n2\n"), engine.LoadOptions{}); !errors.Is(err, fault.ReadOnly) {
		t.Errorf("got %v", err)
	}
}
