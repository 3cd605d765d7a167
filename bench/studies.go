package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"
)

// A study measures what is not a load or a query, on stores of its own.
type study struct {
	name string
	run  func(t *tablefs, o options, s suite, inputs []input) (findings, error)
}

func (st study) measure(ctx context.Context, o options, s suite, inputs []input) (_ findings, err error) {
	log.Printf("%s: %s", s, st.name)
	ctx, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	store, err := os.MkdirTemp(o.cache, "run-")
	if err != nil {
		return findings{}, err
	}
	t := newTablefs(ctx, o.folders, store)
	defer func() { err = errors.Join(err, t.close(), os.RemoveAll(store)) }()
	if err := t.open(); err != nil {
		return findings{}, err
	}
	found, err := st.run(t, o, s, inputs)
	found.Name = st.name
	return found, err
}

// studyCompression gives a table's size by default and with zstd.
func studyCompression(t *tablefs, _ options, _ suite, inputs []input) (findings, error) {
	rows := [][]string{{"compression", "load", "on disk, MB"}}
	for _, codec := range []string{"default", "zstd"} {
		if err := t.clear(inputs); err != nil {
			return findings{}, err
		}
		in := inputs[0]
		if codec != "default" {
			in.table.compression = codec
		}
		load, err := t.load(in)
		if err != nil {
			return findings{}, err
		}
		bytes, err := fileBytes(t.store)
		if err != nil {
			return findings{}, err
		}
		rows = append(rows, []string{codec, milliseconds(load.Elapsed), megabytes(bytes)})
	}
	return findings{Figures: rows}, nil
}

// leastMemory is for files so small that a tenth of them would not hold the daemon itself.
const leastMemory = 128 << 20

// studyScaling sorts the calls in a tenth of their size, and compares lookups in them and in a tenth of their rows.
func studyScaling(t *tablefs, o options, _ suite, inputs []input) (findings, error) {
	fullBytes, err := fileBytes(inputs[0].path)
	if err != nil {
		return findings{}, err
	}
	memory, tenth := max(fullBytes/10, leastMemory)>>20<<20, callsGenerator.usual/10
	// Both tables hold this call, so both give the same answer.
	row := o.random().IntN(tenth)
	few, err := measureScale(t, o, tenth, row, memory)
	if err != nil {
		return findings{}, err
	}
	many, err := measureScale(t, o, callsGenerator.usual, row, memory)
	if err != nil {
		return findings{}, err
	}
	rows := [][]string{{"scaling", fmt.Sprint(tenth, " rows"), fmt.Sprint(callsGenerator.usual, " rows"), "ratio"}}
	for i, f := range few {
		rows = append(rows, []string{f.label, rounded(f.value), rounded(many[i].value), rounded(many[i].value / f.value)})
	}
	peak := many[slices.IndexFunc(many, func(f figure) bool { return f.label == peakLabel })]
	return findings{Figures: rows, Limits: []limit{{"peak RSS of a sorted load with little --memory, MB", peak.value, float64(memory) / 1e6}}}, nil
}

const peakLabel = "its peak RSS, MB"

type figure struct {
	label string
	value float64
}

func timeFigure(label string, d time.Duration) figure { return figure{label, d.Seconds() * 1e3} }

func measureScale(t *tablefs, o options, rows, row int, memory int64) ([]figure, error) {
	figures, err := loadWithin(t, o, rows, memory)
	if err != nil {
		return nil, err
	}
	build, err := t.statement("CREATE INDEX callees ON calls (callee) USING btree")
	if err != nil {
		return nil, err
	}
	figures = append(figures, timeFigure("building the btree index", build.Elapsed))
	call := callFields(row)
	for _, by := range []struct {
		name   string
		lookup workload
	}{{"sort key", callLookup("caller", call[callerField])}, {"btree index", callLookup("callee", call[calleeField])}} {
		first, warm, err := timeLookup(t, o, by.lookup, row)
		if err != nil {
			return nil, err
		}
		figures = append(figures, timeFigure("lookup by "+by.name, warm), timeFigure("the same, first after mounting", first))
	}
	return figures, nil
}

// loadWithin sorts calls into a new store with the given --memory, and then remounts with the default.
func loadWithin(t *tablefs, o options, rows int, memory int64) ([]figure, error) {
	path, err := callsGenerator.file(o.folders, rows)
	if err != nil {
		return nil, err
	}
	t.flags = []string{"--memory", fmt.Sprint(memory>>20, "MiB")}
	if err := t.clear(nil); err != nil {
		return nil, err
	}
	load, err := t.load(input{table: callsByCaller, path: path})
	if err != nil {
		return nil, err
	}
	peak, err := peakResident(t.pid())
	if err != nil {
		return nil, err
	}
	t.flags = nil
	_, err = t.remount()
	return []figure{
		timeFigure("sorted load", load.Elapsed),
		{"its --memory, MB", float64(memory) / 1e6},
		{peakLabel, float64(peak) / 1e6},
	}, err
}

// timeLookup gives the best times of a query that must find the given row: as a new daemon's first, and repeated.
func timeLookup(t *tablefs, o options, w workload, row int) (first, warm time.Duration, err error) {
	want := string(appendCall(nil, row))
	lookup := func() (timing, error) {
		var got strings.Builder
		result, err := t.read(w, &got)
		if err == nil && !strings.Contains(got.String(), "\n"+want) {
			err = fmt.Errorf("%s gave\n%swhich lacks\n%s", w.query, got.String(), want)
		}
		return result, err
	}
	firsts, err := o.repeat(func() (timing, error) {
		if _, err := t.remount(); err != nil {
			return timing{}, err
		}
		return lookup()
	})
	if err != nil {
		return 0, 0, err
	}
	warms, err := o.repeat(lookup)
	if err != nil {
		return 0, 0, err
	}
	return firsts.best().Elapsed, warms.best().Elapsed, nil
}
