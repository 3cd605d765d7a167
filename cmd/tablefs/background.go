package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/upkeep"
)

// compactDue only warns of a failure, since what the command was asked to do is done.
func compactDue(c *cli.Context, store *engine.Store) {
	if err := upkeep.CompactDue(c.Context, store); err != nil && c.Err() == nil {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "tablefs: warning: %v\n", err)
	}
}

// refreshViews only warns of a view that fails, since what the command was asked to do is done.
func refreshViews(c *cli.Context, store *engine.Store) {
	if err := store.RefreshViews(c.Context); err != nil {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "tablefs: warning: %v\n", err)
	}
}

// inBackground runs a standing worker until stop returns.
func inBackground(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		work(ctx)
	}()
	return func() {
		cancel()
		<-done
	}
}
