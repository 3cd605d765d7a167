package main

import (
	"math/rand/v2"
	"slices"
)

// lineitem is the largest table of TPC-H at scale 1: 6,001,215 rows of 16 columns.
var lineitem = dataset{
	name:       "lineitem",
	generate:   "call dbgen(sf=1)",
	tables:     []table{{name: "lineitem", firstColumn: "l_orderkey", smallCut: "l_orderkey % 750 = 1"}},
	lookup:     orderLookup,
	wholeTable: everyLineitem,
	check:      lineitemFilter("check", `l_quantity=7`, `col("l_quantity") == 7`),
	studies:    []study{{"compression", studyCompression}, {"commits", studyCommits}, {"ageing", studyAgeing}},
	draw:       func(*rand.Rand, size) []workload { return slices.Concat(lineitemWorkloads, outputWorkloads(), reports) },
}

var lineitemWorkloads = []workload{
	orderLookup,
	lineitemFilter("partkey",
		`l_partkey=155190`,
		`col("l_partkey") == 155190`),
	lineitemFilter("comment",
		`l_comment='uriously silent patterns across the f'`,
		`col("l_comment") == "uriously silent patterns across the f"`),
	lineitemFilter("shipdate",
		`l_shipdate between '1995-03-01' and '1995-03-24'`,
		`col("l_shipdate").is_between(date(1995, 3, 1), date(1995, 3, 24))`),
	lineitemFilter("combined",
		`l_shipmode='AIR' and l_returnflag='R' and l_quantity<10 and l_discount>0.05`,
		`col("l_shipmode") == "AIR", col("l_returnflag") == "R", col("l_quantity") < 10, col("l_discount") > 0.05`),
	lineitemFilter("like",
		`l_comment like '%furiously bold pinto%'`,
		`col("l_comment").str.contains("furiously bold pinto", literal=True)`),
	{
		name:   "columns",
		query:  "lineitem/query/l_quantity>25/select:l_orderkey,l_quantity,l_extendedprice",
		sql:    "select l_orderkey, l_quantity, l_extendedprice from lineitem where l_quantity>25",
		polars: `lineitem.filter(col("l_quantity") > 25).select("l_orderkey", "l_quantity", "l_extendedprice")`,
	},
	everyLineitem,
}

var (
	orderLookup   = lineitemFilter("orderkey", `l_orderkey=3000001`, `col("l_orderkey") == 3000001`)
	everyLineitem = workload{name: "export", query: "lineitem/query", sql: "select * from lineitem", polars: "lineitem"}
)

func lineitemFilter(name, sqlCondition, polarsCondition string) workload {
	return filter("lineitem", name, sqlCondition, polarsCondition)
}
