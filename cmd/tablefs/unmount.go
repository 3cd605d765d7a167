package main

import (
	"github.com/urfave/cli/v2"

	"example.com/tablefs/fs"
)

var unmountCommand = &cli.Command{
	Name:      "unmount",
	Aliases:   []string{"umount"},
	Usage:     "unmount a store and wait until its daemon has finished",
	ArgsUsage: "MOUNTPOINT",
	Before:    checkArguments,
	Action:    func(c *cli.Context) error { return fs.Unmount(c.Args().First()) },
}
