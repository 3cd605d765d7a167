package main

import (
	"os/exec"
	"path/filepath"

	"example.com/tablefs/bench/workers/protocol"
)

// studyAPI times a Go program that imports package table, beside one that imports duckdb-go.
func studyAPI(p *panel) {
	p.useAPI(p.path("store"))
	// The queries that follow check what was loaded.
	p.race("Load", p.each(func(_ string, e engine) attempt {
		return attempt{
			prepare: func() error { return e.clear([]input{p.input}) },
			run:     func(int) (timing, error) { return e.load(p.input) },
		}
	}))
	tenth := workload{name: "a tenth of the rows", sql: "select * from lineitem where l_quantity<=5"}
	for _, w := range []workload{p.suite.workload("orderkey"), p.suite.workload("shipdate"), tenth} {
		p.race("Rows: "+w.name, p.each(func(_ string, e engine) attempt {
			return p.writing(decimalNumbers, func(destination string) (timing, error) {
				return e.(scripted).run(protocol.Rows + destination + "\n" + w.sql)
			})
		}))
	}
	for _, name := range []string{"orderkey", "shipdate", "columns"} {
		p.ask("WriteCSV: "+name, p.suite.workload(name))
	}
}

// useAPI puts the library in the mount's place.
func (p *panel) useAPI(store string) {
	ctx, program := p.product.ctx, p.cached("bin", "tablefs-api")
	p.do(func() error { return goBuild(ctx, filepath.Join(p.checkout, "bench"), "./workers/tablefs", program) })
	p.do(func() error {
		api, err := startWorker(exec.CommandContext(ctx, program, store))
		if err == nil {
			p.running[productName] = goAPI{api}
		}
		return err
	})
}

// goAPI is the product as a library.
type goAPI struct{ *worker }

func (g goAPI) clear(inputs []input) error {
	for _, in := range inputs {
		if _, err := g.run("DROP TABLE IF EXISTS " + in.table.name); err != nil {
			return err
		}
	}
	return nil
}

func (g goAPI) load(in input) (timing, error) {
	return g.run(protocol.Load + in.path + "\n" + in.table.name)
}

func (g goAPI) query(w workload, destination string) (timing, error) {
	return g.run(protocol.CSV + destination + "\n" + w.sql)
}
