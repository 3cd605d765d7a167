package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/table"
)

// refreshViews only warns of a view that fails, since what the command was asked to do is done.
func refreshViews(c *cli.Context, store *table.Store) {
	if err := store.RefreshViews(c.Context); err != nil {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "tablefs: warning: %v\n", err)
	}
}

// followViews keeps the materialized views up to date in the background, until stop returns.
func followViews(ctx context.Context, store *table.Store) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		store.FollowViews(ctx)
	}()
	return func() {
		cancel()
		<-done
	}
}
