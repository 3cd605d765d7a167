package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	polarsVersion = "1.44.2"
	polarsFolder  = "polars-" + polarsVersion
)

//go:embed workers/polars.py
var polarsWorker string

// polars keeps each table as a Parquet file.
type polars struct {
	*worker
	store string
}

func installPolars(ctx context.Context, f folders) error {
	return installConda(ctx, f.cached(polarsFolder), "python=3.13", "polars=="+polarsVersion)
}

func startPolars(ctx context.Context, f folders, store string) (engine, error) {
	w, err := startWorker(exec.CommandContext(ctx, f.cached(polarsFolder, "bin", "python"), "-I", "-c", polarsWorker))
	return polars{w, store}, err
}

func (p polars) file(t table) string { return filepath.Join(p.store, t.name+".parquet") }

func (p polars) clear(inputs []input) error {
	for _, in := range inputs {
		if _, err := p.run(fmt.Sprintf("Path(%q).unlink(missing_ok=True)", p.file(in.table))); err != nil {
			return err
		}
	}
	return nil
}

func (p polars) load(in input) (timing, error) {
	source := fmt.Sprintf(in.form.polars, strconv.Quote(in.path))
	if in.table.sortColumn != "" {
		source += fmt.Sprintf(".sort(%q)", in.table.sortColumn)
	}
	t, err := p.run(fmt.Sprintf(`%s.sink_parquet(%q, compression="lz4")`, source, p.file(in.table)))
	if err != nil {
		return t, err
	}
	return t, p.scan(in.table)
}

// scan gives a table's name to its file.
func (p polars) scan(t table) error {
	_, err := p.run(fmt.Sprintf("%s = pl.scan_parquet(%q)", t.name, p.file(t)))
	return err
}

func (p polars) query(w workload, destination string) (timing, error) {
	if w.format().polars == "" {
		return timing{}, errors.ErrUnsupported
	}
	return p.run(w.polars + "." + strings.Replace(w.format().polars, "PATH", strconv.Quote(destination), 1))
}
