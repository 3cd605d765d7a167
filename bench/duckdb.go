package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// duckDB keeps its tables in a database file. go.mod pins its version.
type duckDB struct{ *worker }

func installDuckDB(ctx context.Context, f folders) error {
	return goBuild(ctx, filepath.Join(f.checkout, "bench"), "./workers/duckdb", f.cached("bin", "duckdb"))
}

func duckDBCommand(ctx context.Context, f folders, database string) *exec.Cmd {
	return exec.CommandContext(ctx, f.cached("bin", "duckdb"), database)
}

func startDuckDB(ctx context.Context, f folders, store string) (engine, error) {
	w, err := startWorker(duckDBCommand(ctx, f, filepath.Join(store, "bench.duckdb")))
	if err != nil {
		return nil, err
	}
	if _, err := w.run(fmt.Sprintf("set memory_limit='%dB'", peerMemory())); err != nil {
		return nil, errors.Join(err, w.close())
	}
	return duckDB{w}, nil
}

func (d duckDB) clear(inputs []input) error {
	for _, in := range inputs {
		if _, err := d.run("drop table if exists " + in.table.name + "; checkpoint"); err != nil {
			return err
		}
	}
	return nil
}

func duckDBLoad(in input) string {
	source := fmt.Sprintf(in.form.duckdb, sqlString(in.path))
	if in.table.decimals {
		source = strings.TrimSuffix(source, ")") + ", auto_type_candidates=['BIGINT', 'DECIMAL(15,2)', 'DATE', 'VARCHAR'])"
	}
	if in.table.sortColumn != "" {
		source += " order by " + in.table.sortColumn
	}
	return "create table " + in.table.name + " as from " + source
}

func (d duckDB) load(in input) (timing, error) {
	t, err := d.run(duckDBLoad(in))
	if err != nil {
		return t, err
	}
	// The commit was durable already, so emptying the log is not part of the load.
	_, err = d.run("checkpoint")
	return t, err
}

func (d duckDB) query(w workload, destination string) (timing, error) {
	if w.format().duckdb == "" {
		return timing{}, errors.ErrUnsupported
	}
	return d.run(duckDBCopy(w, destination))
}

func duckDBCopy(w workload, destination string) string {
	// A temporary file would be renamed over the null device.
	return fmt.Sprintf("copy (%s) to %s (%s, use_tmp_file false)", w.sql, sqlString(destination), w.format().duckdb)
}

func sqlString(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
