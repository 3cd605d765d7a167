package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
)

var datasets = []dataset{lineitem, tpch, calls, sortedCalls}

var sizes = []size{
	{name: "small", suffix: "-small", calls: 3200, rows: func(t table) string { return t.smallCut }},
	{name: "full", calls: 10_000_000, rows: func(table) string { return "true" }},
}

var forms = []form{{
	name:        "csv",
	extension:   ".csv",
	copyOptions: "format csv, header",
	duckdb:      "read_csv(%s)",
	clickhouse:  "file(%s, CSVWithNames)",
	polars:      "pl.scan_csv(%s, try_parse_dates=True)",
	queried:     true,
}, {
	name:        "quoted",
	extension:   "-quoted.csv",
	copyOptions: "format csv, header, force_quote *",
	duckdb:      "read_csv(%s)",
	// Left to itself, it takes a quoted number for text.
	clickhouse: "file(%s, CSVWithNames) settings input_format_csv_try_infer_numbers_from_strings=1",
	polars:     "pl.scan_csv(%s, try_parse_dates=True)",
}, {
	name:        "semicolon",
	extension:   "-semicolon.csv",
	copyOptions: "format csv, header, delimiter ';'",
	duckdb:      "read_csv(%s)",
	clickhouse:  "file(%s, CSVWithNames) settings format_csv_delimiter=';'",
	polars:      `pl.scan_csv(%s, separator=";", try_parse_dates=True)`,
}, {
	name:        "gzip",
	extension:   ".csv.gz",
	copyOptions: "format csv, header, compression gzip",
	duckdb:      "read_csv(%s)",
	clickhouse:  "file(%s, CSVWithNames)",
	polars:      "pl.scan_csv(%s, try_parse_dates=True)",
}, {
	name:        "jsonl",
	extension:   ".jsonl",
	copyOptions: "format json",
	duckdb:      "read_json(%s)",
	clickhouse:  "file(%s, JSONEachRow)",
	polars:      "pl.scan_ndjson(%s)",
}, {
	name:        "parquet",
	extension:   ".parquet",
	copyOptions: "format parquet",
	duckdb:      "read_parquet(%s)",
	clickhouse:  "file(%s, Parquet)",
	polars:      "pl.scan_parquet(%s)",
}}

// A dataset is some tables and the questions asked of them.
type dataset struct {
	name     string
	generate string // DuckDB SQL that creates the tables, with the same rows every time; empty for call records
	tables   []table
	// draw returns the same workloads every time, but may choose their constants at random.
	draw func(*rand.Rand, size) []workload
	// fetch, if set, gives the workloads instead, of which draw has only the names.
	fetch func(context.Context, folders) ([]workload, error)
	// duckDBOnly marks a data set that has one size, one form and one peer.
	duckDBOnly bool
	studies    []study
	// The tablefs-only probes read these two, if they are there.
	lookup, wholeTable workload
	// check is a short answer, drawn from all through the tables, for a load that is timed alone.
	check workload
}

type table struct {
	name        string // also names the generated files
	firstColumn string // ClickHouse orders by it, if there is no sortColumn
	sortColumn  string // every engine sorts by it as it loads
	compression string // tablefs's property
	nullable    string // the columns that have nulls, with their types in ClickHouse
	decimals    bool   // DuckDB is told to infer DECIMAL, as tablefs does, and not DOUBLE
	smallCut    string // a condition that keeps about 1 MB, with rows for every workload
}

// A workload is one question in each engine's language.
type workload struct {
	name    string
	query   string // a folder of the mount, which holds out.csv
	sql     string // for DuckDB and ClickHouse
	polars  string // an expression in which each table is a LazyFrame
	index   string // a statement that tablefs runs first, timed apart
	view    bool   // tablefs saves the SQL as a view and reads that, instead of query
	inexact bool   // engines sum floats in different orders, so answers are compared to ten digits
	output  output // the zero value is CSV
}

// filter asks for every column of the rows that meet a condition.
func filter(table, name, sqlCondition, polarsCondition string) workload {
	return workload{
		name:   name,
		query:  table + "/query/" + sqlCondition,
		sql:    "select * from " + table + " where " + sqlCondition,
		polars: table + ".filter(" + polarsCondition + ")",
	}
}

type size struct {
	name   string
	suffix string             // of the generated files
	rows   func(table) string // the SQL condition that keeps this many
	calls  int                // the number of call records
}

// A form is a way to save a table as a file.
type form struct {
	name        string
	extension   string // ends the file's name; unique among forms
	copyOptions string // how DuckDB's COPY writes it
	// How each peer reads it; %s is the quoted path.
	duckdb, clickhouse, polars string
	// Every form gives the same table, so by default the queries are timed for only one.
	queried bool
}

// A suite is a data set at one size in one form.
type suite struct {
	dataset dataset
	size    size
	form    form
}

func (s suite) String() string {
	return s.dataset.name + ", " + s.size.name + ", " + s.form.name
}

func combine(datasets []dataset, sizes []size, forms []form) []suite {
	var suites []suite
	for _, d := range datasets {
		for _, s := range sizes {
			for _, f := range forms {
				if d.duckDBOnly && (!f.queried || s.suffix != "") {
					continue
				}
				if f.queried || d.generate != "" { // DuckDB writes the other forms
					suites = append(suites, suite{d, s, f})
				}
			}
		}
	}
	return suites
}

// An input is one file to load.
type input struct {
	table table
	form  form
	path  string
}

// inputs returns the suite's files, generating those that are not in the cache.
func (s suite) inputs(ctx context.Context, f folders) ([]input, error) {
	if s.dataset.generate == "" {
		path, err := callsFile(f, s.size.calls)
		return []input{{s.dataset.tables[0], s.form, path}}, err
	}
	var all, missing []input
	for _, t := range s.dataset.tables {
		in := input{t, s.form, f.cached("data", t.name+s.size.suffix+s.form.extension)}
		all = append(all, in)
		if !exists(in.path) {
			missing = append(missing, in)
		}
	}
	if len(missing) == 0 {
		return all, nil
	}
	return all, s.generate(ctx, f, missing)
}

func (s suite) generate(ctx context.Context, f folders, inputs []input) (err error) {
	if err := installDuckDB(ctx, f); err != nil {
		return err
	}
	log.Printf("generating %s", s)
	w, err := startWorker(duckDBCommand(ctx, f, ""))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.close()) }()
	if _, err := w.run(s.dataset.generate); err != nil {
		return err
	}
	for _, in := range inputs {
		if err := save(w, in, s.size.rows(in.table)); err != nil {
			return err
		}
	}
	return nil
}

func save(duckDB *worker, in input, condition string) error {
	return saveWhole(in.path, func(partial string) error {
		_, err := duckDB.run(fmt.Sprintf("copy (from %s where %s) to %s (%s)",
			in.table.name, condition, sqlString(partial), in.form.copyOptions))
		return err
	})
}

// saveWhole names a file only once it is whole, so an interrupted run leaves no short one to be reused.
func saveWhole(path string, write func(partial string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := write(path + ".part"); err != nil {
		return err
	}
	return os.Rename(path+".part", path)
}
