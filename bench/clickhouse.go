package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
)

// chdbPackage is ClickHouse 26.7 as a library for Node.js.
const chdbPackage = "chdb@3.4.0"

//go:embed workers/clickhouse.js
var clickHouseWorker string

var clickHouseSettings = []string{
	// Nothing is remembered from one run to the next.
	"use_query_cache=0",
	"use_query_condition_cache=0",
	"schema_inference_use_cache_for_file=0",
	// Nullable columns are slower, and cannot be a sorting key.
	"schema_inference_make_columns_nullable=0",
	// By default, one thread writes the table.
	fmt.Sprint("max_insert_threads=", runtime.NumCPU()),
	fmt.Sprint("max_memory_usage=", peerMemory()),
}

// The load is durable, and no merge runs behind a timed query.
const mergeTreeSettings = "fsync_after_insert=1, max_bytes_to_merge_at_max_space_in_pool=0"

type clickHouse struct{ *worker }

func installClickHouse(ctx context.Context, f folders) error {
	if err := requireProgram("npm", "install Node.js 20 or later with npm (https://nodejs.org)"); err != nil {
		return err
	}
	folder := f.cached(chdbPackage)
	return installOnce(ctx, folder, "npm", "install", "--ignore-scripts", "--prefix", folder, chdbPackage)
}

func startClickHouse(ctx context.Context, f folders, store string) (engine, error) {
	node := exec.CommandContext(ctx, "node", "--eval", clickHouseWorker, store)
	node.Dir = f.cached(chdbPackage)
	w, err := startWorker(node)
	if err != nil {
		return nil, err
	}
	if _, err := w.run("set " + strings.Join(clickHouseSettings, ", ")); err != nil {
		return nil, errors.Join(err, w.close())
	}
	return clickHouse{w}, nil
}

func (c clickHouse) clear(inputs []input) error {
	for _, in := range inputs {
		if _, err := c.run("drop table if exists " + in.table.name + " sync"); err != nil {
			return err
		}
	}
	return nil
}

func (c clickHouse) load(in input) (timing, error) {
	if in.table.nullable != "" {
		if _, err := c.run("set format_csv_null_representation='', schema_inference_hints=" + clickHouseString(in.table.nullable)); err != nil {
			return timing{}, err
		}
	}
	source := fmt.Sprintf(in.form.clickhouse, clickHouseString(in.path))
	return c.run(fmt.Sprintf("create table %s engine=MergeTree order by %s settings %s as select * from %s",
		in.table.name, cmp.Or(in.table.sortColumn, in.table.firstColumn), mergeTreeSettings, source))
}

func (c clickHouse) query(w workload, destination string) (timing, error) {
	if w.format().clickhouse == "" {
		return timing{}, errors.ErrUnsupported
	}
	// APPEND writes to the file that is there and never replaces it, which matters for the null device.
	return c.run(fmt.Sprintf("%s into outfile %s append %s", w.sql, clickHouseString(destination), w.format().clickhouse))
}

func clickHouseString(s string) string { return sqlString(strings.ReplaceAll(s, `\`, `\\`)) }
