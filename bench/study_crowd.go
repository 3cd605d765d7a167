package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"example.com/tablefs/bench/workers/protocol"
)

const (
	crowdReaders  = 16
	defaultMemory = 1 << 30 // tablefs's --memory
)

// crowdQueries are what each reader asks.
var crowdQueries = []string{"orderkey", "partkey", "shipdate", "revenue", "groups", "top"}

// A crowd is some readers' queries, in the order of each reader's own, and a load into another table.
type crowd struct {
	queries [crowdReaders][]workload
	load    input
}

func (p *panel) newCrowd() crowd {
	c := crowd{load: p.input}
	c.load.table.name = "arriving"
	for i := range crowdQueries {
		if w := p.suite.workload(crowdQueries[i]); w.view {
			p.viewed(w)
		}
		for reader := range c.queries {
			c.queries[reader] = append(c.queries[reader], p.suite.workload(crowdQueries[(reader+i)%len(crowdQueries)]))
		}
	}
	return c
}

// studyCrowd gives both engines the same work, and times it until all is done. The other peers' libraries take one query at a time.
func studyCrowd(p *panel) {
	c := p.newCrowd()
	drop := inSQL("drop table if exists arriving")
	all := p.each(func(name string, e engine) attempt {
		together := func(destination func(reader, query int) string) (timing, error) {
			if duckdb, ok := e.(duckDB); ok {
				return duckdb.run(c.script(destination))
			}
			return stopwatch(func() error { return c.through(p.product, destination) })
		}
		prepare := func() error { _, err := p.execute(name, drop[name]); return err }
		return attempt{
			prepare: prepare,
			run:     func(int) (timing, error) { return together(func(int, int) string { return os.DevNull }) },
			answer: func() (answer, error) {
				if err := prepare(); err != nil {
					return answer{}, err
				}
				file := func(reader, query int) string { return p.path(fmt.Sprintf("answer-%d-%d.csv", reader, query)) }
				if _, err := together(file); err != nil {
					return answer{}, err
				}
				return c.digest(file)
			},
		}
	})
	p.race(fmt.Sprintf("a load while %d readers run %d queries each", crowdReaders, len(crowdQueries)), all)
	p.do(func() error {
		peak, err := p.product.peakMemory()
		p.found.Limits = append(p.found.Limits, limit{"peak RSS, MB", float64(peak) / 1e6, defaultMemory / 1e6})
		return err
	})
}

func (c crowd) script(destination func(reader, query int) string) string {
	scripts := []string{duckDBLoad(c.load)}
	for reader, queries := range c.queries {
		var statements []string
		for i, w := range queries {
			statements = append(statements, duckDBCopy(w, destination(reader, i)))
		}
		scripts = append(scripts, strings.Join(statements, ";\n"))
	}
	return strings.Join(scripts, protocol.Meanwhile)
}

func (c crowd) through(t *tablefs, destination func(reader, query int) string) error {
	return inParallel(crowdReaders+1, crowdReaders+1, func(reader, _ int) error {
		if reader == crowdReaders {
			_, err := t.load(c.load)
			return err
		}
		for i, w := range c.queries[reader] {
			if _, err := t.query(w, destination(reader, i)); err != nil {
				return err
			}
		}
		return nil
	})
}

// digest joins every reader's answers: a row for the digest of each, and the rows of those that need only be close.
func (c crowd) digest(file func(reader, query int) string) (answer, error) {
	var rows [][]string
	total := answer{summed: &rows}
	for reader, queries := range c.queries {
		for i, w := range queries {
			a, err := comparison{numbers: w.numbers}.digestFile(file(reader, i))
			if err != nil {
				return total, err
			}
			total.Rows += a.Rows
			rows = append(rows, []string{a.Header, fmt.Sprint(a.rowSums)})
			if a.summed != nil {
				rows = append(rows, *a.summed...)
			}
		}
	}
	return total, nil
}

const (
	idleWait   = 35 * time.Second // the daemon gives memory back after 30
	idleWatch  = 5 * time.Second
	idleMostMB = 50
	clockTick  = 10 * time.Millisecond
)

// studyIdle leaves the daemon alone after a crowd and an export.
func studyIdle(p *panel) {
	t, c := p.product, p.newCrowd()
	p.do(func() error { return c.through(t, func(int, int) string { return os.DevNull }) })
	p.do(func() error { _, err := t.query(p.suite.workload("export"), os.DevNull); return err })
	p.do(func() error {
		time.Sleep(idleWait)
		before, err := cpuTime(t.pid())
		time.Sleep(idleWatch)
		after, afterErr := cpuTime(t.pid())
		resident, residentErr := memoryStatus(t.pid(), "VmRSS")
		p.found.Limits = []limit{
			{"idle RSS, MB", float64(resident) / 1e6, idleMostMB},
			{"idle CPU, ticks of 10 ms in 5 s", float64((after - before) / clockTick), 0},
		}
		return errors.Join(err, afterErr, residentErr)
	})
}
