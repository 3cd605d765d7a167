package main

import (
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
