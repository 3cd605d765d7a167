package main

import (
	"errors"
	"io"
	"os"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/format"
)

var inspectCommand = &cli.Command{
	Name:      "inspect",
	Usage:     "show a data file's layout, encodings and statistics",
	ArgsUsage: "FILE",
	Before:    checkArguments,
	Action: func(c *cli.Context) error {
		file, err := os.Open(c.Args().First())
		if err != nil {
			return err
		}
		return errors.Join(describe(file, c.App.Writer), file.Close())
	},
}

func describe(file *os.File, out io.Writer) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	data, err := format.OpenReader(file.Name(), file, info.Size())
	if err != nil {
		return err
	}
	return data.Describe(out)
}
