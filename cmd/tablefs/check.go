package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/table/engine"
)

var checkCommand = &cli.Command{
	Name:      "check",
	Usage:     "verify every checksum and invariant of a store",
	ArgsUsage: "STORE",
	Flags:     []cli.Flag{memoryFlag},
	Before:    checkArguments,
	Action: func(c *cli.Context) error {
		return withStore(c, c.Args().First(), engine.Options{ReadOnly: true}, func(store *engine.Store) error {
			if err := store.Check(c.Context); err != nil {
				return err
			}
			_, err := fmt.Fprintln(c.App.Writer, "no damage found")
			return err
		})
	},
}
