package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"example.com/tablefs/bench/workers/protocol"
)

// duckDBCLIVersion is older than the library's: it is what conda-forge has a working build of.
const (
	duckDBCLIVersion = "1.5.1"
	duckDBCLIFolder  = "duckdb-cli-" + duckDBCLIVersion
)

// studyCommands times whole processes, from their start to their exit, with no mount.
func studyCommands(p *panel) {
	ours, theirs := p.path("store"), p.path("cli.duckdb")
	duckdb := p.cached(duckDBCLIFolder, "bin", "duckdb")
	hasPeer := slices.ContainsFunc(p.engines, func(e engineKind) bool { return e.name == duckDBName })
	if hasPeer {
		p.do(func() error {
			return installConda(p.product.ctx, p.cached(duckDBCLIFolder), "duckdb-cli=="+duckDBCLIVersion)
		})
	}
	versus := func(task string, product, peer attempt) {
		all := attempts{productName: product}
		if hasPeer {
			all[duckDBName] = peer
		}
		p.race(task, all)
	}
	// The queries that follow check what was loaded.
	versus("tablefs load",
		p.making(ours, p.product.program, "load", ours, "lineitem", p.input.path),
		p.making(theirs, duckdb, "-no-init", theirs, duckDBLoad(p.input)))
	peer := func(w workload) attempt {
		return p.printing(w.numbers, duckdb, "-no-init", "-readonly", theirs, duckDBCopy(w, "/dev/stdout"))
	}
	for _, name := range []string{"orderkey", "shipdate", "columns"} {
		w := p.suite.workload(name)
		versus("tablefs cat: "+name, p.printing(w.numbers, p.product.program, "cat", ours, w.query+"/out.csv"), peer(w))
	}
	for _, name := range []string{"pricing", "groups", "top"} {
		w := p.suite.workload(name)
		versus("tablefs sql: "+name, p.printing(w.numbers, p.product.program, "sql", ours, w.sql), peer(w))
	}
}

// making is an attempt by a command that creates a file or folder, which is removed before each round.
func (p *panel) making(path, program string, args ...string) attempt {
	return attempt{
		prepare: func() error { return os.RemoveAll(path) },
		run: func(int) (timing, error) {
			return stopwatch(func() error { return execute(p.product.ctx, program, args...) })
		},
	}
}

// printing is an attempt by a command that prints CSV.
func (p *panel) printing(kind numbers, program string, args ...string) attempt {
	return p.writing(kind, func(destination string) (timing, error) {
		out, err := os.Create(destination)
		if err != nil {
			return timing{}, err
		}
		command := exec.CommandContext(p.product.ctx, program, args...)
		command.Stdout, command.Stderr = out, os.Stderr
		result, err := stopwatch(command.Run)
		return result, errors.Join(err, out.Close())
	})
}

// studyColdStart times a new process on stored data, until it has answered a lookup.
func studyColdStart(p *panel) {
	lookup, all := p.suite.workload("orderkey"), attempts{}
	for _, kind := range p.engines {
		all[kind.name] = attempt{
			prepare: func() error { return p.stop(kind.name) },
			run: func(int) (timing, error) {
				return stopwatch(func() error {
					if err := p.restart(kind); err != nil {
						return err
					}
					_, err := p.running[kind.name].query(lookup, os.DevNull)
					return err
				})
			},
			answer: func() (answer, error) { return p.asking(p.running[kind.name], lookup).answer() },
		}
	}
	p.race("from a new process to a lookup's answer", all)
}

func (p *panel) restart(kind engineKind) error {
	if kind.name == productName {
		err := p.product.open()
		if err == nil {
			p.running[productName] = p.product
		}
		return err
	}
	err := p.start(kind)
	if frames, ok := p.running[kind.name].(polars); ok { // it has no catalog
		err = frames.scan(p.input.table)
	}
	return err
}

// studyCopies times publishing, beside the peers writing Parquet, and backups, which have no peer.
func studyCopies(p *panel) {
	t, lake, backup := p.product, p.path("lake"), p.path("backup")
	file := func(name string) string { return p.path(name + ".parquet") }
	p.useAPI(t.store) // since the peers, too, are running already
	publishing := p.performing(script{
		productName:    protocol.Publish + lake + "\nlineitem",
		duckDBName:     "copy lineitem to " + sqlString(file(duckDBName)) + " (format parquet)",
		clickHouseName: "select * from lineitem into outfile " + clickHouseString(file(clickHouseName)) + " truncate format Parquet settings output_format_parquet_compression_method='snappy'",
		polarsName:     fmt.Sprintf(`lineitem.sink_parquet(%q, compression="snappy")`, file(polarsName)),
	}, nil)
	publishing[productName] = attempt{prepare: func() error { return os.RemoveAll(lake) }, run: publishing[productName].run}
	if duckdb, ok := p.running[duckDBName]; ok {
		files := script{productName: lake + "/*.parquet", duckDBName: file(duckDBName), clickHouseName: file(clickHouseName), polarsName: file(polarsName)}
		for name, a := range publishing {
			readBack := lineitemSums
			readBack.sql = "with lineitem as (from read_parquet(" + sqlString(files[name]) + ")) " + readBack.sql
			a.answer = p.asking(duckdb, readBack).answer
			publishing[name] = a
		}
	}
	p.race("publishing, or writing Parquet", publishing)

	first := p.making(backup, t.program, "backup", t.store, backup)
	p.race("a first backup", attempts{productName: first})
	again := attempt{run: first.run, answer: func() (answer, error) {
		original, err := p.printing(summedNumbers, t.program, "sql", t.store, lineitemSums.sql).answer()
		copied, copyErr := p.printing(summedNumbers, t.program, "sql", backup, lineitemSums.sql).answer()
		if err = errors.Join(err, copyErr); err == nil && !copied.equals(original, false) {
			err = fmt.Errorf("the backup gives %s, and the store %s", copied, original)
		}
		return copied, err
	}}
	p.race("a backup with nothing new", attempts{productName: again})
}
