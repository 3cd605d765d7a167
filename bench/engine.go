package main

import (
	"context"
	"time"
)

const (
	productName    = "tablefs"
	duckDBName     = "duckdb"
	clickHouseName = "clickhouse"
	polarsName     = "polars"
)

// engineKinds is in running order. The first one chosen is the reference for answers.
var engineKinds = []engineKind{
	{name: duckDBName, install: installDuckDB, start: startDuckDB},
	{name: clickHouseName, install: installClickHouse, start: startClickHouse, trimsSpaces: true},
	{name: polarsName, install: installPolars, start: startPolars},
	{name: productName, install: buildTablefs, start: startTablefs},
}

type engineKind struct {
	name    string
	install func(context.Context, folders) error
	// start runs the engine, keeping its data under store. It dies when the context ends.
	start func(ctx context.Context, f folders, store string) (engine, error)
	// trimsSpaces excuses an engine that drops the spaces around a CSV value.
	// ClickHouse can be told to keep them, but then loads at under half its speed.
	trimsSpaces bool
}

// An engine is a running system under test. It times its own work, so that
// talking to it costs nothing.
type engine interface {
	// clear removes what load stored.
	clear([]input) error
	// load creates a table, inferring its types, and returns once it can be queried.
	load(input) (timing, error)
	// query writes an answer as CSV to the file at destination, which is empty or the null device.
	query(w workload, destination string) (timing, error)
	pid() int
	// peakMemory is the most bytes that have been resident at once.
	peakMemory() (int64, error)
	close() error
}

// A timing describes one run. In JSON, durations are nanoseconds.
type timing struct {
	Elapsed   time.Duration `json:"elapsed_ns"`
	FirstByte time.Duration `json:"first_byte_ns,omitempty"`
	CPU       time.Duration `json:"cpu_ns,omitempty"` // of the engine's process, on all cores
}

// stopwatch times work from the outside.
func stopwatch(work func() error) (timing, error) {
	start := time.Now()
	err := work()
	return timing{Elapsed: time.Since(start)}, err
}
