package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const dropRows = 100

// feed is the start of a CSV, cut into small files.
type feed struct {
	header []byte
	drops  [][]byte // without the header
}

// readFeed cuts up to n drops. No value of lineitem holds a line end.
func readFeed(path string, n int) (f feed, err error) {
	file, err := os.Open(path)
	if err != nil {
		return f, err
	}
	lines := bufio.NewScanner(file)
	lines.Scan()
	f.header = append(bytes.Clone(lines.Bytes()), '\n')
	var drop []byte
	for rows := 1; len(f.drops) < n && lines.Scan(); rows++ {
		if drop = append(append(drop, lines.Bytes()...), '\n'); rows%dropRows == 0 {
			f.drops, drop = append(f.drops, drop), nil
		}
	}
	return f, errors.Join(lines.Err(), file.Close())
}

func (f feed) file(i int) []byte { return slices.Concat(f.header, f.drops[i%len(f.drops)]) }

// row is the first row of the feed.
func (f feed) row() []byte { return f.drops[0][:bytes.IndexByte(f.drops[0], '\n')+1] }

// inParallel shares commits 0 to n-1 among some writers.
func inParallel(writers, n int, commit func(writer, i int) error) error {
	failures := make([]error, writers)
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for i := writer; i < n && failures[writer] == nil; i += writers {
				failures[writer] = commit(writer, i)
			}
		})
	}
	all.Wait()
	return errors.Join(failures...)
}

func (t *tablefs) dropFile(table, name string, content []byte) error {
	return t.mount.explain(os.WriteFile(t.mount.path(table, "incoming", name+".csv"), content, 0o600))
}

// expectRows also waits for the last commit to show.
func (t *tablefs) expectRows(table string, want int) error {
	got, err := os.ReadFile(t.mount.path(table, "query/select:count(*) as n/out.csv"))
	if err == nil && string(got) != fmt.Sprintf("n\n%d\n", want) {
		err = fmt.Errorf("%s should have %d rows, and its count is %q", table, want, got)
	}
	return err
}

// commitRate times n drops, or n rows appended to stream, into a new table.
func (t *tablefs) commitRate(f feed, streams bool, writers, n int) (_ time.Duration, err error) {
	table := fmt.Sprintf("feed_%t_%d", streams, writers)
	if err := errors.Join(os.Mkdir(t.mount.path(table), 0o755), t.dropFile(table, "first", f.file(0)), t.expectRows(table, dropRows)); err != nil {
		return 0, err
	}
	rows, commit := dropRows, func(_, i int) error { return t.dropFile(table, fmt.Sprint(i), f.file(i)) }
	if streams {
		files := make([]*os.File, writers)
		for i := range files {
			if files[i], err = os.OpenFile(t.mount.path(table, "stream"), os.O_WRONLY|os.O_APPEND, 0); err != nil {
				return 0, err
			}
			defer func() { err = errors.Join(err, files[i].Close()) }()
		}
		rows, commit = 1, func(writer, _ int) error { _, err := files[writer].Write(f.row()); return err }
	}
	start := time.Now()
	err = errors.Join(inParallel(writers, n, commit), t.expectRows(table, dropRows+n*rows))
	return time.Since(start), err
}

type commitKind struct {
	streams bool
	writers int
}

// studyCommits times 1,000 durable commits. Polars has no durable append, and ClickHouse's library takes one writer.
func studyCommits(t *tablefs, o options, _ suite, inputs []input) (_ findings, err error) {
	const commits, clickHouseCommits = 1600, 100
	f, err := readFeed(inputs[0].path, commits)
	if err != nil {
		return findings{}, err
	}
	scratch, err := os.MkdirTemp(o.cache, "run-")
	if err != nil {
		return findings{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	sample := input{inputs[0].table, forms[0], filepath.Join(scratch, "drop.csv")}
	values, err := csv.NewReader(bytes.NewReader(f.row())).Read()
	if err := errors.Join(err, os.WriteFile(sample.path, f.file(0), 0o600), installDuckDB(t.ctx, o.folders), installClickHouse(t.ctx, o.folders)); err != nil {
		return findings{}, err
	}
	// First, since at each close the daemon looks through the writer's children, which the peers would be.
	ours := map[commitKind]time.Duration{}
	for _, kind := range []commitKind{{false, 1}, {false, 8}, {true, 1}, {true, 8}} {
		if ours[kind], err = t.commitRate(f, kind.streams, kind.writers, commits); err != nil {
			return findings{}, err
		}
	}
	var peers [2]engine
	for i, kind := range engineKinds[:2] {
		if peers[i], err = kind.start(t.ctx, o.folders, scratch); err != nil {
			return findings{}, err
		}
		defer func() { err = errors.Join(err, peers[i].close()) }()
		if _, err := peers[i].load(sample); err != nil {
			return findings{}, err
		}
	}
	insert := "insert into lineitem values ('" + strings.Join(values, "', '") + "')"
	perThousand := func(n int, elapsed time.Duration) time.Duration { return elapsed * 1000 / time.Duration(n) }
	var found findings
	for _, kind := range []struct {
		name, duckdb, clickhouse string
		streams                  bool
	}{
		{"100 rows", "copy lineitem from " + sqlString(sample.path) + " (header, auto_detect false)", "insert into lineitem select * from file(" + sqlString(sample.path) + ", CSVWithNames)", false},
		{"one row", insert, insert, true},
	} {
		var single time.Duration
		for range clickHouseCommits {
			one, err := peers[1].(clickHouse).run(kind.clickhouse)
			if single += one.Elapsed; err != nil {
				return findings{}, err
			}
		}
		for _, writers := range []int{1, 8} {
			theirs, err := peers[0].(duckDB).run(fmt.Sprintf("-- %d writers, %d times\n%s", writers, commits, kind.duckdb))
			if err != nil {
				return findings{}, err
			}
			row := timedRow{fmt.Sprintf("1,000 commits of %s, %d writing", kind.name, writers), map[string]time.Duration{
				duckDBName:  perThousand(commits, theirs.Elapsed),
				productName: perThousand(commits, ours[commitKind{kind.streams, writers}]),
			}}
			if writers == 1 {
				row.Times[clickHouseName] = perThousand(clickHouseCommits, single)
			}
			found.Rows = append(found.Rows, row)
		}
	}
	return found, nil
}

// studyAgeing compares a table of 20,000 small drops with the same rows loaded at once.
func studyAgeing(t *tablefs, o options, _ suite, inputs []input) (findings, error) {
	f, err := readFeed(inputs[0].path, 20_000)
	if err != nil {
		return findings{}, err
	}
	whole, err := t.age(o, f, func() error {
		return t.dropFile("lineitem", "all", slices.Concat(f.header, slices.Concat(f.drops...)))
	})
	if err != nil {
		return findings{}, err
	}
	aged, err := t.age(o, f, func() error {
		return inParallel(1, len(f.drops), func(_, i int) error { return t.dropFile("lineitem", fmt.Sprint(i), f.file(i)) })
	})
	rows := [][]string{{"ageing", "at once", fmt.Sprint(len(f.drops), " drops"), "ratio"}}
	for i, name := range []string{"on disk, MB", "lookup", "export", "remount and lookup", "drop"}[:len(aged)] {
		rows = append(rows, []string{name, fmt.Sprintf("%.2f", whole[i]), fmt.Sprintf("%.2f", aged[i]), fmt.Sprintf("%.2f", aged[i]/whole[i])})
	}
	return findings{Figures: rows}, err
}

// age fills a new store, lets its background work end, and returns its size and some times in milliseconds.
func (t *tablefs) age(o options, f feed, fill func() error) ([]float64, error) {
	const settling = 8 * time.Second
	if err := t.clear(nil); err != nil {
		return nil, err
	}
	if err := errors.Join(os.Mkdir(t.mount.path("lineitem"), 0o755), fill(), t.expectRows("lineitem", dropRows*len(f.drops))); err != nil {
		return nil, err
	}
	time.Sleep(settling)
	size, err := fileBytes(t.store)
	if err != nil {
		return nil, err
	}
	key, _, _ := bytes.Cut(f.drops[len(f.drops)/2], []byte(","))
	read := func(folder string) error { _, err := t.read(workload{query: folder}, io.Discard); return err }
	lookup, drops := func() error { return read("lineitem/query/l_orderkey=" + string(key)) }, 0
	figures := []float64{float64(size) / 1e6}
	for _, step := range []func() error{
		lookup,
		func() error { return read("lineitem/query") },
		func() error {
			if err := errors.Join(t.suspend(), t.open()); err != nil {
				return err
			}
			return lookup()
		},
		func() error {
			drops++
			return errors.Join(t.dropFile("lineitem", fmt.Sprint("more", drops), f.file(drops)), read("lineitem/query/limit:1"))
		},
	} {
		all, err := o.repeat(func() (timing, error) {
			start := time.Now()
			err := step()
			return timing{Elapsed: time.Since(start)}, err
		})
		if err != nil {
			return nil, err
		}
		figures = append(figures, all.best().Elapsed.Seconds()*1000)
	}
	return figures, nil
}
