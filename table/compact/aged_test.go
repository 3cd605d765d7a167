package compact_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/upkeep"
)

// BenchmarkAged opens, and drops files into, a table that has had 20,000 small loads.
func BenchmarkAged(b *testing.B) {
	dir, ctx := b.TempDir(), b.Context()
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	store, err := engine.Open(context.Background(), dir, engine.Options{Create: true})
	must(err)
	defer func() { must(store.Close()) }()
	t, err := store.CreateTable(context.Background(), "t")
	must(err)
	loads := 0
	drop := func() {
		loads++
		_, err := t.Load(ctx, fmt.Sprint(loads, ".csv"), strings.NewReader(numbered(loads, 100)), engine.LoadOptions{})
		if must(err); loads%250 == 0 {
			must(upkeep.CompactDue(ctx, store))
		}
	}
	for range 20_000 {
		drop()
	}
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			again, err := engine.Open(context.Background(), dir, engine.Options{})
			must(err)
			t, err := again.Table("t")
			must(err)
			now, err := t.Snapshot(ctx)
			must(err)
			now.Close()
			must(again.Close())
		}
	})
	b.Run("drop", func(b *testing.B) {
		for b.Loop() {
			drop()
		}
	})
}
