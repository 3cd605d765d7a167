package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/table/engine"
)

// withStore opens a store under the command's memory limit, uses it and closes it.
func withStore(c *cli.Context, dir string, options engine.Options, use func(*engine.Store) error) error {
	limit, err := parseMemory(c.String(memoryFlag.Name))
	if err != nil {
		return err
	}
	limitProcess(limit)
	options.Memory = limit
	store, err := engine.Open(c.Context, dir, options)
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}
