package main

import (
	"context"
	"strings"
	"testing"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/table/engine"
)

func TestAlignedTableIsHarmless(t *testing.T) {
	store, err := engine.Open(context.Background(), t.TempDir(), engine.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	defer disk.Release(store)
	q, err := store.Query(t.Context(), "SELECT '東京' AS city, 5 AS n UNION ALL SELECT '\x1b[2J\n', 100 UNION ALL SELECT NULL, 1")
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	const want = `city         n
---------  ---
東京         5
\x1b[2J\n  100
NULL         1
(3 rows)
`
	var got strings.Builder
	if err := printAligned(t.Context(), &got, q); err != nil || got.String() != want {
		t.Errorf("got %v and\n%s", err, got.String())
	}
}
