package main

import (
	"strings"
	"time"
)

// weblog is a web server's log: mostly text, much of it quoted, and much of it different in every row.
var weblog = dataset{
	name:      "weblog",
	generator: &weblogGenerator,
	tables:    []table{{name: "weblog", firstColumn: "id"}},
	check:     requests("check").where(isNumber("status", "301")),
	draw:      weblogWorkloads,
}

func requests(name string) workload { return everyRow("weblog", name) }

func weblogWorkloads(s *sampler) []workload {
	start := s.anyRow().time("time", time.DateTime)
	_, trace, _ := strings.Cut(s.anyRow()["message"], "trace ")
	failed := s.rowWhere(func(r record) bool { return r.number("status") > 500 || r["status"] == "429" || r["status"] == "403" })
	session := s.rowWhere(func(r record) bool { return strings.Contains(r["url"], "session=") })
	return []workload{
		requests("ip").where(isText("ip", s.anyRow()["ip"])),
		requests("url").where(isText("url", session["url"])),
		requests("hour").where(betweenTimes("time", "datetime", start.Format(time.DateTime), start.Add(time.Hour).Format(time.DateTime))),
		requests("status").where(isNumber("status", failed["status"])),
		requests("substring").where(contains("message", "trace "+trace[:min(len(trace), 4)])),
		requests("columns").columns("time", "url", "bytes"),
		requests("export"),
		requests("groups").groupedBy("url", "count(*) as n,sum(bytes) as sent", `n=pl.len(), sent=col("bytes").sum()`),
		requests("distinct").groupedBy("status", "count(distinct ip) as visitors", `visitors=col("ip").n_unique()`),
		requests("top").top(100, "bytes", "id"),
	}
}
