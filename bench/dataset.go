package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
)

var datasets = []dataset{lineitem, tpch, calls, sortedCalls, weblog, doubles}

// A dataset is some tables and the questions asked of them.
type dataset struct {
	name      string
	generate  string     // DuckDB SQL that creates the tables, with the same rows every time
	generator *generator // for a data set that has no such SQL
	tables    []table
	// draw returns the same workloads every time, with other constants.
	draw func(*sampler) []workload
	// fetch, if set, gives the workloads instead, of which draw has only the names.
	fetch func(context.Context, folders) ([]workload, error)
	// duckDBOnly marks a data set that has one size, one form and one peer.
	duckDBOnly bool
	// extra marks one that shows a feature. It has no large size, and no mean of its own.
	extra bool
	// probed marks one that has the workloads which the probes read.
	probed bool
	// Both run on the plain CSV: studies at the small size as well as the usual.
	studies, usualStudies []study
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
	smallCut    string // a condition that keeps about 1 MB
}

type size string

const (
	small size = "small" // about 1 MB
	usual size = "usual"
	large size = "large" // see large.go
)

var sizes = []size{small, usual, large}

// A suite is a data set at one size in one form.
type suite struct {
	dataset   dataset
	size      size
	form      form
	workloads []workload // all of them, once they have been drawn
}

func (s suite) String() string { return fmt.Sprintf("%s, %s, %s", s.dataset.name, s.size, s.form.name) }

// workload returns the one of that name, which the data set must have.
func (s suite) workload(name string) workload {
	return s.workloads[slices.IndexFunc(s.workloads, func(w workload) bool { return w.name == name })]
}

func (s suite) studies() []study {
	switch {
	case !s.form.queried || s.size == large:
		return nil
	case s.size == small:
		return s.dataset.studies
	default:
		return slices.Concat(s.dataset.studies, s.dataset.usualStudies)
	}
}

func (s suite) applies() bool {
	switch {
	case s.dataset.duckDBOnly:
		return s.form.queried && s.size == usual
	case s.size == large:
		return s.form.queried && !s.dataset.extra
	default:
		return s.form.queried || s.dataset.generator == nil // DuckDB writes the other forms
	}
}

// combine puts the large suites last: their files push all others out of the system's cache.
func combine(datasets []dataset, sizes []size, forms []form) []suite {
	var suites []suite
	for _, size := range sizes {
		for _, d := range datasets {
			for _, f := range forms {
				if s := (suite{dataset: d, size: size, form: f}); s.applies() {
					suites = append(suites, s)
				}
			}
		}
	}
	return suites
}

// draw chooses the constants of the queries. They are the same in every form, and at the large size as at the usual.
func (s suite) draw(ctx context.Context, o options) ([]workload, error) {
	if s.dataset.fetch != nil {
		return s.dataset.fetch(ctx, o.folders)
	}
	s.form = forms[0]
	inputs, err := s.inputs(ctx, o.folders)
	if err != nil {
		return nil, err
	}
	return s.dataset.drawFrom(inputs[0].path, o.random())
}

// An input is one file to load.
type input struct {
	table table
	form  form
	path  string
}

// inputs returns the suite's files, generating those that are not in the cache. For a large suite, they are those it copies.
func (s suite) inputs(ctx context.Context, f folders) ([]input, error) {
	suffix := ""
	if s.size == small {
		suffix = "-small"
	}
	if g := s.dataset.generator; g != nil {
		rows := g.usual
		if s.size == small {
			rows = g.small
		}
		path, err := g.file(f, rows)
		return []input{{s.dataset.tables[0], s.form, path}}, err
	}
	var all, missing []input
	for _, t := range s.dataset.tables {
		in := input{t, s.form, f.cached("data", t.name+suffix+s.form.extension)}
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
		condition := "true"
		if s.size == small {
			condition = in.table.smallCut
		}
		if err := save(w, in, condition); err != nil {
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
