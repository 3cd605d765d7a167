package main

import (
	"github.com/urfave/cli/v2"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/views"
	"example.com/tablefs/views/vfs"
)

var catCommand = &cli.Command{
	Name:      "cat",
	Usage:     "print a file of the tree without mounting it, such as 'sales/query/amount>5/out.csv'",
	ArgsUsage: "STORE PATH",
	Flags:     []cli.Flag{memoryFlag},
	Before:    checkArguments,
	Action: func(c *cli.Context) error {
		return withStore(c, c.Args().Get(0), engine.Options{ReadOnly: true}, func(store *engine.Store) error {
			return vfs.Cat(c.Context, views.New(store).Root(), c.Args().Get(1), c.App.Writer)
		})
	},
}
