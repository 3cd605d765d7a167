package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A scripted engine runs statements in its own language.
type scripted interface {
	run(statement string) (timing, error)
}

// A script is statements by the engine's name. An engine that has none sits the task out.
type script map[string]string

// inSQL is a script for the three engines that take the same SQL.
func inSQL(statement string) script {
	return script{productName: statement, duckDBName: statement, clickHouseName: statement}
}

func (p *panel) execute(name, statement string) (timing, error) {
	if peer, ok := p.running[name].(scripted); ok {
		return peer.run(statement)
	}
	return p.product.statement(statement)
}

// setUp runs a script untimed.
func (p *panel) setUp(s script) {
	for _, a := range p.performing(s, nil) {
		p.do(func() error { _, err := a.run(0); return err })
	}
}

// performing makes attempts of a script, in which $ROUND counts from 0. The undo script runs before each round.
func (p *panel) performing(s, undo script) attempts {
	all := attempts{}
	for name, statement := range s {
		if p.running[name] == nil {
			continue
		}
		a := attempt{run: func(round int) (timing, error) {
			return p.execute(name, strings.ReplaceAll(statement, "$ROUND", fmt.Sprint(round)))
		}}
		if undo[name] != "" {
			a.prepare = func() error { _, err := p.execute(name, undo[name]); return err }
		}
		all[name] = a
	}
	return all
}

// allowMutations lets ClickHouse rewrite parts, which the setting that stops its merges also forbids, and makes it wait for that.
func (p *panel) allowMutations() {
	p.setUp(script{clickHouseName: "set mutations_sync=1; alter table lineitem reset setting max_bytes_to_merge_at_max_space_in_pool"})
}

// viewed saves a query as a view in tablefs, where reading a view is the way to run SQL through a mount.
func (p *panel) viewed(w workload) workload {
	w.view = true
	p.setUp(script{productName: "CREATE OR REPLACE VIEW " + w.name + " AS " + w.sql})
	return w
}

// lineitemSums is a short answer that depends on every row, and on a column of each type.
var lineitemSums = workload{
	name: "sums", numbers: summedNumbers,
	sql: `select l_shipmode, count(*) as n, sum(l_partkey) as parts, sum(l_quantity) as quantity, max(l_shipdate) as latest,
		sum(l_suppkey) as suppliers, count(distinct l_shipinstruct) as instructions from lineitem group by l_shipmode`,
}

// batches saves, for each round of a change, a file with a different hundredth of the rows, from all through the input.
// No value of lineitem holds a line end.
func (p *panel) batches() (paths [changeRounds]string) {
	p.do(func() error {
		file, err := os.Open(p.input.path)
		if err != nil {
			return err
		}
		lines := bufio.NewScanner(file)
		var texts [changeRounds][]byte
		for n := 0; lines.Scan(); n++ {
			for round := range texts {
				if n == 0 || n%100 == round {
					texts[round] = append(append(texts[round], lines.Bytes()...), '\n')
				}
			}
		}
		err = errors.Join(lines.Err(), file.Close())
		for round, text := range texts {
			paths[round] = p.path(fmt.Sprintf("batch%d.csv", round))
			err = errors.Join(err, os.WriteFile(paths[round], text, 0o600))
		}
		return err
	})
	return paths
}

// send drops a file into lineitem. The count of its rows that follows waits for the commit to show.
func (p *panel) send(path string) error {
	t := p.product
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := t.dropFile("lineitem", strings.TrimSuffix(filepath.Base(path), ".csv"), text); err != nil {
		return err
	}
	_, err = t.query(workload{query: "lineitem/query/select:count(*)"}, os.DevNull)
	return err
}
