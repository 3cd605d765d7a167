package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/table"
)

// compactDue only warns of a failure, since what the command was asked to do is done.
func compactDue(c *cli.Context, store *table.Store) {
	if err := store.CompactDue(c.Context); err != nil && c.Err() == nil {
		_, _ = fmt.Fprintf(c.App.ErrWriter, "tablefs: warning: %v\n", err)
	}
}
