package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/table"
)

var checkCommand = &cli.Command{
	Name:      "check",
	Usage:     "verify every checksum and invariant of a store",
	ArgsUsage: "STORE",
	Flags:     []cli.Flag{memoryFlag},
	Before:    checkArguments,
	Action: func(c *cli.Context) error {
		return withStore(c, c.Args().First(), table.Options{ReadOnly: true}, func(store *table.Store) error {
			if err := store.Check(c.Context); err != nil {
				return err
			}
			_, err := fmt.Fprintln(c.App.Writer, "no damage found")
			return err
		})
	},
}
