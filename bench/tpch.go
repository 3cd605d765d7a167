package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
)

// tpch is all of TPC-H at scale 1, with its 22 queries as DuckDB ships them.
var tpch = dataset{
	name:       "tpch",
	generate:   lineitem.generate,
	duckDBOnly: true,
	extra:      true,
	tables:     tpchTables("region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem"),
	check:      lineitem.check,
	fetch:      tpchQueries,
	draw:       func(*sampler) []workload { return tpchWorkloads(make([]tpchQuery, 22)) },
}

func tpchTables(names ...string) (tables []table) {
	for _, name := range names {
		tables = append(tables, table{name: name, decimals: true})
	}
	return tables
}

type tpchQuery struct {
	Query string `json:"query"`
}

func tpchWorkloads(queries []tpchQuery) (workloads []workload) {
	for i, q := range queries {
		sql := strings.TrimSuffix(strings.TrimSpace(q.Query), ";")
		workloads = append(workloads, workload{name: fmt.Sprint("q", i+1), sql: sql, view: true, numbers: summedNumbers})
	}
	return workloads
}

func tpchQueries(ctx context.Context, f folders) ([]workload, error) {
	if err := installDuckDB(ctx, f); err != nil {
		return nil, err
	}
	w, err := startWorker(duckDBCommand(ctx, f, ""))
	if err != nil {
		return nil, err
	}
	path := f.cached("data", "tpch-queries.json")
	_, err = w.run("copy (select query from tpch_queries() order by query_nr) to " + sqlString(path) + " (format json, array true)")
	text, readErr := os.ReadFile(path)
	var queries []tpchQuery
	err = errors.Join(err, w.close(), readErr, json.Unmarshal(text, &queries))
	return tpchWorkloads(queries), err
}
