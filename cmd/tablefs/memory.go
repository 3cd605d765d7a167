package main

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"example.com/tablefs/internal/idle"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/table/engine"
)

const (
	minMemory = 64 << 20
	// heapPercent of what the program's own pages leave goes to the Go runtime.
	// The rest covers the overshoot while a collection runs, which is at least two copies of a long row.
	heapPercent = 85
	// gcPercent trades memory that the limit allows anyway for fewer collections.
	gcPercent = 400
	// bytesPerCore covers the buffers that each worker has of its own.
	bytesPerCore = 32 << 20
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

// limitProcess fits the runtime and the number of workers to a limit, before any work starts.
func limitProcess(limit int64) {
	shared := limit - memory.ProgramBytes
	limits.FitTo(shared)
	debug.SetMemoryLimit(min(shared*heapPercent/100, shared-2*int64(limits.Row.Bytes())))
	// The first collection is put off, so that a small command or a first small load needs none.
	debug.SetGCPercent(2 * gcPercent)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, gcPercent)
	work.AllowLarge(shared / 4)
	work.UseAtMost(int(shared / bytesPerCore))
}

// restWhenIdle returns the daemon's memory to the system each time its work has ceased.
func restWhenIdle(store *engine.Store) func(context.Context) {
	return func(ctx context.Context) {
		idle.Watch(ctx, func() {
			store.DropCache()
			runtime.GC() // what is pooled survives one collection
			debug.FreeOSMemory()
			_ = idle.ReleaseProgram() // the daemon only stays larger
		})
	}
}
