package main

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"example.com/tablefs/internal/memory"
	"example.com/tablefs/table"
)

const (
	minMemory = 64 << 20
	// heapPercent of --memory goes to the Go runtime. The rest covers the
	// program's own pages and the overshoot while a collection runs.
	heapPercent = 80
	// programBytes is the least that is left for that rest, which does not shrink with the limit.
	programBytes = 20 << 20
	// gcPercent trades memory that the limit allows anyway for fewer collections.
	gcPercent = 400
)

var memoryFlag = &cli.StringFlag{
	Name:  "memory",
	Usage: "use at most `SIZE` of memory, such as 512MiB or 4GiB",
	Value: humanize.IBytes(memory.DefaultLimit),
}

func parseMemory(text string) (int64, error) {
	size, err := humanize.ParseBytes(text)
	if err != nil || size > math.MaxInt64/100 {
		return 0, usageError(fmt.Sprintf("--memory %q is not a size; write it like 512MiB or 4GiB", text))
	}
	if size < minMemory {
		return 0, usageError(fmt.Sprintf("--memory %q is too little; give at least %s", text, humanize.IBytes(minMemory)))
	}
	return int64(size), nil
}

// withStore opens a store under the command's memory limit, uses it and closes it.
func withStore(c *cli.Context, dir string, options table.Options, use func(*table.Store) error) error {
	limit, err := parseMemory(c.String(memoryFlag.Name))
	if err != nil {
		return err
	}
	debug.SetMemoryLimit(min(limit*heapPercent/100, limit-programBytes))
	debug.SetGCPercent(gcPercent)
	options.Memory = limit
	store, err := table.Open(dir, options)
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}
