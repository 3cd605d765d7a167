package views_test

import (
	"context"
	"testing"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/saved"
	"example.com/tablefs/views"
	"example.com/tablefs/views/vfs"
)

func TestOnlyTheOwnerWritesViews(t *testing.T) {
	policy := views.New(nil).(vfs.Sharer)
	for _, path := range []string{"_views", "_views/v.sql", "_views/v.csv", "_views/v/limit:1/out.csv"} {
		if err := policy.Permit(t.Context(), access.Reader, access.Read, path); err != nil {
			t.Errorf("a reader cannot read %s: %v", path, err)
		}
		if policy.Permit(t.Context(), access.Writer, access.Read, path) == nil {
			t.Errorf("a writer can read %s", path)
		}
		if policy.Permit(t.Context(), access.Reader|access.Writer, access.Change, path) == nil {
			t.Errorf("a guest can change %s", path)
		}
	}
}

func TestAnAbortedSaveLeavesTheOldView(t *testing.T) {
	succeed := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	store, err := engine.Open(context.Background(), t.TempDir(), engine.Options{Create: true})
	succeed(err)
	defer disk.Release(store)
	succeed(saved.Save(t.Context(), store, "old", "SELECT 1"))
	dir, err := vfs.Resolve(t.Context(), views.New(store).Root(), "_views")
	succeed(err)
	for _, name := range []string{"old.sql", "new.sql"} {
		sink, err := dir.(vfs.Creator).Create(t.Context(), name, vfs.WriteOptions{})
		succeed(err)
		succeed(sink.WriteAt(t.Context(), []byte("SELECT 2"), 0))
		succeed(sink.Prepare(t.Context()))
		succeed(sink.Abort(t.Context(), nil))
	}
	now, err := store.Views()
	if list := now.List(); err != nil || len(list) != 1 || list[0].Text != "SELECT 1" {
		t.Errorf("the views are %v, %v", list, err)
	}
}
