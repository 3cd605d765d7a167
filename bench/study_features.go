package main

import (
	"fmt"
	"os"
	"strings"
)

// studyIndexes builds each kind of index and queries through it. A peer builds its nearest kind, or else scans.
func studyIndexes(p *panel) {
	p.allowMutations()
	for _, index := range []struct{ kind, column, workload, clickHouseKind string }{
		{"btree", "l_partkey", "partkey", ""},
		{"bloom", "l_comment", "comment", "bloom_filter"},
		{"ngram", "l_comment", "like", "ngrambf_v1(3, 8192, 2, 0)"},
	} {
		build := script{productName: fmt.Sprintf("CREATE INDEX tried ON lineitem (%s) USING %s", index.column, index.kind)}
		drop := script{
			productName:    "DROP INDEX IF EXISTS tried ON lineitem",
			duckDBName:     "drop index if exists tried",
			clickHouseName: "alter table lineitem drop index if exists tried",
		}
		if index.clickHouseKind == "" {
			build[duckDBName] = fmt.Sprintf("create index tried on lineitem (%s)", index.column)
		} else {
			build[clickHouseName] = fmt.Sprintf("alter table lineitem add index tried %s type %s granularity 1; alter table lineitem materialize index tried",
				index.column, index.clickHouseKind)
		}
		p.race("building the "+index.kind+" index", p.performing(build, drop))
		p.ask(index.workload+", by the "+index.kind+" index", p.suite.workload(index.workload))
		p.setUp(drop)
	}
}

// studyViews makes a second table, joins it, queries a saved view and keeps a materialized one current.
func studyViews(p *panel) {
	const orders = "select l_orderkey as o_orderkey, count(*) as o_lines, min(l_shipdate) as o_first from lineitem group by l_orderkey"
	file := p.path("orders.parquet")
	create, drop := inSQL("create table orders as "+orders), inSQL("drop table if exists orders")
	create[clickHouseName] = "create table orders engine=MergeTree order by tuple() settings " + mergeTreeSettings + " as " + orders
	create[polarsName] = fmt.Sprintf(`lineitem.group_by(o_orderkey="l_orderkey").agg(o_lines=pl.len(), o_first=col("l_shipdate").min())`+
		`.sink_parquet(%q, compression="lz4"); orders = pl.scan_parquet(%[1]q)`, file)
	p.race("CREATE TABLE AS, a row for each order", p.performing(create, drop))
	p.ask("a join with that table", p.viewed(workload{
		name: "joined", numbers: summedNumbers,
		sql: `select o_lines, count(*) as n, sum(l_quantity) as quantity from lineitem join orders on l_orderkey = o_orderkey
			where o_first < '1995-01-01' group by o_lines`,
		polars: `lineitem.join(orders.filter(col("o_first") < date(1995, 1, 1)), left_on="l_orderkey", right_on="o_orderkey")` +
			`.group_by("o_lines").agg(n=pl.len(), quantity=col("l_quantity").sum())`,
	}))

	save := inSQL("create view late as select l_orderkey, l_shipmode, l_quantity from lineitem where l_receiptdate > l_commitdate")
	save[polarsName] = `late = lineitem.filter(col("l_receiptdate") > col("l_commitdate")).select("l_orderkey", "l_shipmode", "l_quantity")`
	p.setUp(save)
	p.ask("a filter on a saved view", workload{
		query:  "_views/late/l_shipmode='AIR' and l_quantity<3",
		sql:    "select * from late where l_shipmode='AIR' and l_quantity<3",
		polars: `late.filter(col("l_shipmode") == "AIR", col("l_quantity") < 3)`,
	})
	p.timeUpkeep()
}

// timeUpkeep leaves Polars out, as it cannot append. DuckDB has no materialized views, so it runs the query again.
func (p *panel) timeUpkeep() {
	const totals = "select l_shipdate, l_shipmode, count(*) as n, sum(l_quantity) as quantity from lineitem group by l_shipdate, l_shipmode"
	p.race("building a materialized view", p.performing(script{
		productName: "CREATE MATERIALIZED VIEW daily AS " + totals,
		duckDBName:  "create table daily as " + totals,
		clickHouseName: "create materialized view daily engine=SummingMergeTree order by (l_shipdate, l_shipmode) " +
			"settings fsync_after_insert=1 populate as " + totals,
	}, script{
		productName:    "DROP MATERIALIZED VIEW IF EXISTS daily",
		duckDBName:     "drop table if exists daily",
		clickHouseName: "drop view if exists daily sync",
	}))
	current := map[string]workload{productName: {query: "_views/daily"}, duckDBName: {sql: totals}, clickHouseName: {sql: "select * from daily final"}}
	all := p.sending(script{
		duckDBName:     "copy lineitem from $FILE (header, auto_detect false)",
		clickHouseName: "insert into lineitem select * from file($FILE, CSVWithNames)",
	})
	for name, a := range all {
		e := p.running[name]
		all[name] = attempt{answer: p.asking(e, current[name]).answer, run: func(round int) (timing, error) {
			return stopwatch(func() error {
				_, err := a.run(round)
				if err == nil && name == productName { // or the read would run the query, and the refresh go untimed
					_, err = p.product.statement("REFRESH MATERIALIZED VIEW daily")
				}
				if err == nil {
					_, err = e.query(current[name], os.DevNull)
				}
				return err
			})
		}}
	}
	p.change("appending 1% and reading that view", all)
}

// sending makes attempts that take in a batch each round: tablefs by a drop, and the peers by a script that reads $FILE.
func (p *panel) sending(s script) attempts {
	batches := p.batches()
	all := attempts{productName: {run: func(round int) (timing, error) {
		return stopwatch(func() error { return p.send(batches[round]) })
	}}}
	for name := range p.performing(s, nil) {
		all[name] = attempt{run: func(round int) (timing, error) {
			return p.execute(name, strings.ReplaceAll(s[name], "$FILE", sqlString(batches[round])))
		}}
	}
	return all
}

// studyChanges deletes, updates, compacts and upserts, in turn on one table. Polars cannot change a file.
func studyChanges(p *panel) {
	p.allowMutations()
	// ClickHouse's quickest durable way, which writes patches instead of rewriting columns.
	p.setUp(script{clickHouseName: "alter table lineitem modify setting enable_block_number_column=1, enable_block_offset_column=1; " +
		"set lightweight_delete_mode='lightweight_update_force'"})
	sums := p.viewed(lineitemSums)
	// Both sizes have the keys 12000n+1: the small keeps every 750th, and TPC-H uses the first 8 of each 32.
	random := p.random()
	order := fmt.Sprintf("l_orderkey = 12000 * ($ROUND + %d) + ", random.IntN(490))
	tenth := fmt.Sprintf("l_partkey %% 10 = %d + $ROUND", random.IntN(3))
	for _, change := range []struct{ task, sql string }{
		{"DELETE of one order", "delete from lineitem where " + order + "1"},
		{"UPDATE of one order", "update lineitem set l_suppkey = l_suppkey + 1 where " + order + "48001"},
		{"DELETE of a tenth", "delete from lineitem where " + tenth},
		{"UPDATE of a tenth", "update lineitem set l_suppkey = l_suppkey + 1 where " + tenth + " + 5"},
	} {
		p.change(change.task, p.checked(p.performing(inSQL(change.sql), nil), sums))
	}
	p.ask("shipdate, after those changes", p.suite.workload("shipdate"))
	p.ask("pricing, after those changes", p.viewed(p.suite.workload("pricing")))

	// DuckDB's checkpoint rewrites only some row groups; copying the table is how it is compacted.
	p.once("rewriting the table to compact it", p.checked(p.performing(script{
		productName:    "ALTER TABLE lineitem COMPACT 'major'",
		duckDBName:     "create or replace table lineitem as from lineitem; checkpoint",
		clickHouseName: "optimize table lineitem final",
	}, nil), sums))

	// ClickHouse has no upsert: ReplacingMergeTree leaves the work to later queries.
	p.setUp(script{productName: "ALTER TABLE lineitem SET TBLPROPERTIES ('primary_key'='l_orderkey,l_linenumber')"})
	p.change("upserting 1% by primary key", p.checked(p.sending(script{
		duckDBName: "merge into lineitem using read_csv($FILE) using (l_orderkey, l_linenumber) when matched then update when not matched then insert",
	}), sums))
}
