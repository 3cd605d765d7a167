package materialized

import (
	"context"
	"errors"
	"fmt"

	"example.com/tablefs/segment"
	"example.com/tablefs/segment/reclaim"
)

// Purge refreshes each view that reads a table, deferred ones too, and then purges its earlier rows.
func (k *Keeper) Purge(ctx context.Context, table string, rewrite reclaim.Rewriter) error {
	views, err := k.store.Materialized()
	for _, name := range views.Names() {
		if failure := k.purge(ctx, name, views[name], table, rewrite); failure != nil {
			err = errors.Join(err, fmt.Errorf("the materialized view %q may still have deleted rows; mend or drop it: %w", name, failure))
		}
	}
	return err
}

func (k *Keeper) purge(ctx context.Context, name string, view *segment.Table, table string, rewrite reclaim.Rewriter) error {
	st, err := k.state(name, view)
	if err != nil {
		return err
	}
	if _, reads := st.Sources[table]; !reads {
		return nil
	}
	if err := k.refresh(ctx, name, view); err != nil {
		return err
	}
	return reclaim.Purge(ctx, view, rewrite)
}
