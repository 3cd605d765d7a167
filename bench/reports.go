package main

import (
	"fmt"
	"time"
)

// reports group and sort lineitem. The last makes a view that would answer the first.
func reports(s *sampler) []workload {
	// As TPC-H prescribes for its first query.
	lastDay := time.Date(1998, 12, 1-60-s.IntN(61), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	groups := fmt.Sprintf(pricingGroups, lastDay)
	pricing := workload{
		name: "pricing", view: true, numbers: summedNumbers,
		sql: groups + " order by l_returnflag, l_linestatus", polars: fmt.Sprintf(pricingPolars, lastDay),
	}
	materialized := pricing
	materialized.name, materialized.index = "materialized", "CREATE MATERIALIZED VIEW summary AS "+groups
	return []workload{
		pricing,
		revenue(s),
		lineitems("groups").groupedBy("l_partkey", "count(*) as n,sum(l_quantity) as quantity", `n=pl.len(), quantity=col("l_quantity").sum()`),
		lineitems("top").top(10, "l_extendedprice", "l_orderkey"),
		materialized,
	}
}

// revenue is TPC-H's sixth query: a whole year, three discounts and about half the quantities.
func revenue(s *sampler) workload {
	r := s.rowWhere(func(r record) bool {
		return r["l_shipdate"] > "1993" && r["l_shipdate"] < "1998" && r.number("l_quantity") < 24
	})
	year, quantity := fmt.Sprint(r.time("l_shipdate", time.DateOnly).Year()), 24+s.IntN(2)
	w := lineitems("revenue").where(allOf(
		betweenTimes("l_shipdate", "date", year+"-01-01", year+"-12-31"),
		discounts(s, r, 3),
		condition{fmt.Sprint("l_quantity < ", quantity), fmt.Sprint(`col("l_quantity") < `, quantity)},
	)).totals("sum(l_extendedprice * l_discount) as revenue", `revenue=(col("l_extendedprice") * col("l_discount")).sum()`)
	w.view = true
	return w.comparing(summedNumbers)
}

const (
	pricingGroups = `select l_returnflag, l_linestatus, sum(l_quantity) as quantity, sum(l_extendedprice) as base,
		sum(l_extendedprice * (1 - l_discount)) as discounted, sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) as charged,
		avg(l_quantity) as mean_quantity, avg(l_extendedprice) as mean_price, avg(l_discount) as mean_discount, count(*) as n
		from lineitem where l_shipdate <= '%s' group by l_returnflag, l_linestatus`
	pricingPolars = `lineitem.filter(col("l_shipdate") <= date.fromisoformat(%q)).group_by("l_returnflag", "l_linestatus").agg(` +
		`quantity=col("l_quantity").sum(), base=col("l_extendedprice").sum(), ` +
		`discounted=(col("l_extendedprice") * (1 - col("l_discount"))).sum(), ` +
		`charged=(col("l_extendedprice") * (1 - col("l_discount")) * (1 + col("l_tax"))).sum(), ` +
		`mean_quantity=col("l_quantity").mean(), mean_price=col("l_extendedprice").mean(), mean_discount=col("l_discount").mean(), ` +
		`n=pl.len()).sort("l_returnflag", "l_linestatus")`
)
