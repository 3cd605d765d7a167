package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/table"
)

// withStore opens a store under the command's memory limit, uses it and closes it.
func withStore(c *cli.Context, dir string, options table.Options, use func(*table.Store) error) error {
	limit, err := parseMemory(c.String(memoryFlag.Name))
	if err != nil {
		return err
	}
	limitProcess(limit)
	options.Memory = limit
	store, err := table.OpenContext(c.Context, dir, options)
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}
