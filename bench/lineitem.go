package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

// lineitem is the largest table of TPC-H at scale 1: 6,001,215 rows of 16 columns.
var lineitem = dataset{
	name:         "lineitem",
	generate:     "call dbgen(sf=1)",
	tables:       []table{{name: "lineitem", firstColumn: "l_orderkey", smallCut: "l_orderkey % 750 = 1"}},
	probed:       true,
	check:        lineitems("check").where(isNumber("l_quantity", "7")),
	studies:      lineitemStudies,
	usualStudies: []study{{"compression", studyCompression}, {"commits", studyCommits}, {"ageing", studyAgeing}, {"guests", studyGuests}},
	draw: func(s *sampler) []workload {
		return slices.Concat(lineitemFilters(s), outputWorkloads(s), reports(s))
	},
}

func lineitems(name string) workload { return everyRow("lineitem", name) }

func lineitemFilters(s *sampler) []workload {
	// A short comment is shared by many rows, and ClickHouse drops the spaces around one.
	commented := s.rowWhere(func(r record) bool {
		return len(r["l_comment"]) >= 35 && strings.TrimSpace(r["l_comment"]) == r["l_comment"]
	})
	phrased := s.rowWhere(func(r record) bool { return rarePhrase.MatchString(r["l_comment"]) })
	return []workload{
		lineitems("orderkey").withKey("l_orderkey", s.anyRow()),
		lineitems("partkey").where(isNumber("l_partkey", s.anyRow()["l_partkey"])),
		lineitems("comment").where(isText("l_comment", commented["l_comment"])),
		lineitems("shipdate").where(shipDays(s)),
		lineitems("combined").where(similarShipments(s)),
		lineitems("like").where(contains("l_comment", rarePhrase.FindString(phrased["l_comment"]))),
		lineitems("columns").where(quantities(s, s.anyRow(), 25)).columns("l_orderkey", "l_quantity", "l_extendedprice"),
		lineitems("export"),
	}
}

// rarePhrase matches phrases that are each in about one comment in ten thousand.
var rarePhrase = regexp.MustCompile(`(furiously|carefully|slyly|blithely|quickly) (bold|even|express|special|pending|unusual) (pinto|foxes|ideas)`)

// shipDays keeps 1% of the rows. The first and last months have fewer shipments.
func shipDays(s *sampler) condition {
	r := s.rowWhere(func(r record) bool { return r["l_shipdate"] > "1992-06" && r["l_shipdate"] < "1998-07" })
	last := r.time("l_shipdate", time.DateOnly).AddDate(0, 0, 23)
	return betweenTimes("l_shipdate", "date", r["l_shipdate"], last.Format(time.DateOnly))
}

// similarShipments keeps 0.3% of the rows. The flags A and R are each on a quarter of them.
func similarShipments(s *sampler) condition {
	r := s.rowWhere(func(r record) bool { return r["l_returnflag"] != "N" })
	return allOf(isText("l_shipmode", r["l_shipmode"]), isText("l_returnflag", r["l_returnflag"]), quantities(s, r, 9), discounts(s, r, 5))
}

// quantities keeps so many of the 50, the row's among them.
func quantities(s *sampler, r record, n int) condition {
	from, to := s.window(int(r.number("l_quantity")), n, 1, 50)
	return between("l_quantity", from, to)
}

// discounts keeps so many of the 11, the row's among them.
func discounts(s *sampler, r record, n int) condition {
	from, to := s.window(int(math.Round(r.number("l_discount")*100)), n, 0, 10)
	return between("l_discount", fmt.Sprintf("0.%02d", from), fmt.Sprintf("0.%02d", to))
}
