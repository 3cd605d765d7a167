package main

// reports group and sort lineitem. The last makes a view that would answer the first.
var reports = []workload{
	{name: "pricing", view: true, inexact: true, sql: pricingSQL, polars: pricingPolars},
	{
		name: "revenue", view: true, inexact: true,
		sql: `select sum(l_extendedprice * l_discount) as revenue from lineitem
			where l_shipdate >= '1994-01-01' and l_shipdate < '1995-01-01' and l_discount between 0.05 and 0.07 and l_quantity < 24`,
		polars: `lineitem.filter(col("l_shipdate").is_between(date(1994, 1, 1), date(1994, 12, 31)), col("l_discount").is_between(0.05, 0.07), ` +
			`col("l_quantity") < 24).select(revenue=(col("l_extendedprice") * col("l_discount")).sum())`,
	},
	{
		name: "groups", inexact: true,
		query:  "lineitem/query/select:l_partkey,count(*) as n,sum(l_quantity) as quantity",
		sql:    "select l_partkey, count(*) as n, sum(l_quantity) as quantity from lineitem group by l_partkey",
		polars: `lineitem.group_by("l_partkey").agg(n=pl.len(), quantity=col("l_quantity").sum())`,
	},
	{
		name:   "top",
		query:  "lineitem/query/order:-l_extendedprice,l_orderkey/limit:10",
		sql:    "select * from lineitem order by l_extendedprice desc, l_orderkey limit 10",
		polars: `lineitem.sort("l_extendedprice", "l_orderkey", descending=[True, False]).head(10)`,
	},
	{
		name: "materialized", view: true, inexact: true, sql: pricingSQL, polars: pricingPolars,
		index: "CREATE MATERIALIZED VIEW summary AS " + pricingGroups,
	},
}

const (
	pricingGroups = `select l_returnflag, l_linestatus, sum(l_quantity) as quantity, sum(l_extendedprice) as base,
		sum(l_extendedprice * (1 - l_discount)) as discounted, sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) as charged,
		avg(l_quantity) as mean_quantity, avg(l_extendedprice) as mean_price, avg(l_discount) as mean_discount, count(*) as n
		from lineitem where l_shipdate <= '1998-09-02' group by l_returnflag, l_linestatus`
	pricingSQL    = pricingGroups + " order by l_returnflag, l_linestatus"
	pricingPolars = `lineitem.filter(col("l_shipdate") <= date(1998, 9, 2)).group_by("l_returnflag", "l_linestatus").agg(` +
		`quantity=col("l_quantity").sum(), base=col("l_extendedprice").sum(), ` +
		`discounted=(col("l_extendedprice") * (1 - col("l_discount"))).sum(), ` +
		`charged=(col("l_extendedprice") * (1 - col("l_discount")) * (1 + col("l_tax"))).sum(), ` +
		`mean_quantity=col("l_quantity").mean(), mean_price=col("l_extendedprice").mean(), mean_discount=col("l_discount").mean(), ` +
		`n=pl.len()).sort("l_returnflag", "l_linestatus")`
)
