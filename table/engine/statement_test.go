package engine_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

func TestConcurrentStatementsAndLoadsLoseNothing(t *testing.T) {
	ctx := context.Background()
	store, err := engine.Open(context.Background(), t.TempDir(), engine.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"header": "true", "date_order": "dmy", "decimal_mark": "point", "delimiter": "comma", "time_zone": "UTC"}
	var all sync.WaitGroup
	for name, value := range want {
		all.Go(func() {
			if err := statements.Execute(ctx, store, fmt.Sprintf("CREATE TABLE IF NOT EXISTS t; ALTER TABLE t SET TBLPROPERTIES (%s=%s)", name, value)); err != nil {
				t.Error(err)
			}
			target, err := store.Table("t")
			if err == nil {
				_, err = target.Load(ctx, name+".csv", strings.NewReader("a,b\n1,2\n"), engine.LoadOptions{})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	target, err := store.Table("t")
	if err != nil {
		t.Fatal(err)
	}
	now, err := target.Snapshot(ctx)
	if err != nil {
		t.Fatal(err)
	}
	if !maps.Equal(now.Properties(), want) || now.Rows() != int64(len(want)) {
		t.Errorf("%d rows, and the properties %v", now.Rows(), now.Properties())
	}
	now.Close()
	if err := errors.Join(store.Check(ctx), store.Close()); err != nil {
		t.Error(err)
	}
}
