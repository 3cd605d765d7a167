package main

import (
	"fmt"
	"strings"
)

// calls is a wide table of call records.
var calls = dataset{
	name:      "calls",
	generator: &callsGenerator,
	tables:    []table{{name: "calls", firstColumn: "call_id", nullable: nullableCallColumns()}},
	check:     callCheck,
	draw:      callWorkloads,
}

// sortedCalls is the same file, which every engine sorts by phone number as it loads.
var sortedCalls = dataset{
	name:      "sorted-calls",
	generator: &callsGenerator,
	tables:    []table{callsByCaller},
	extra:     true,
	check:     callCheck,
	draw: func(s *sampler) []workload {
		return []workload{callLookup("caller", s.anyRow()["caller"]), callSample(s)}
	},
	usualStudies: []study{{"scaling", studyScaling}},
}

var (
	callsByCaller = table{name: "calls", firstColumn: "call_id", nullable: nullableCallColumns(), sortColumn: "caller"}
	callCheck     = callRecords("check").where(isNumber("seconds", "100"))
)

func callRecords(name string) workload { return everyRow("calls", name) }

func callWorkloads(s *sampler) []workload {
	_, reference, _ := strings.Cut(s.anyRow()["note"], " ")
	substring := callRecords("substring").where(contains("note", reference[:min(len(reference), referenceLength-1)]))
	indexed := substring
	indexed.name, indexed.index = "ngram", "CREATE INDEX notes ON calls (note) USING ngram"
	return []workload{
		callLookup("caller", s.anyRow()["caller"]),
		similarCalls(s),
		callSample(s),
		substring,
		callRecords("columns").columns("started", "caller", "callee", "seconds", "charge"),
		callRecords("export"),
		callRecords("groups").groupedBy("region", "count(*) as n,sum(seconds) as talked,sum(charge) as charged",
			`n=pl.len(), talked=col("seconds").sum(), charged=col("charge").sum()`).comparing(summedNumbers),
		callRecords("top").top(100, "seconds", "call_id"),
		indexed,
	}
}

func callLookup(column, phone string) workload {
	return callRecords("phone").where(isNumber(column, phone))
}

// callSample keeps about 0.1% of the rows, scattered through the table.
func callSample(s *sampler) workload {
	r := s.rowWhere(func(r record) bool { return r.number("seconds") >= 90 && r.number("seconds") <= 130 })
	return callRecords("sample").where(isNumber("seconds", r["seconds"]))
}

// similarCalls asks for the calls that are like a random one, which is itself among them.
func similarCalls(s *sampler) workload {
	r := s.anyRow()
	return callRecords("dimensions").where(allOf(isText("region", r["region"]), isText("network", r["network"]), isNumber("plan", r["plan"]),
		condition{"seconds>=" + r["seconds"], fmt.Sprint(`col("seconds") >= `, r["seconds"])}))
}

// nullableCallColumns spares ClickHouse the choice between no nullable column and all of them, which is slower.
func nullableCallColumns() string {
	var columns []string
	for i := range callDimensions {
		d := &callDimensions[i]
		if d.draws[len(d.draws)-1] != "" {
			continue
		}
		kind := "String"
		if isDigits(d.draws[0]) {
			kind = "Int64"
		} else if strings.Contains(d.draws[0], ".") {
			kind = "Float64"
		}
		columns = append(columns, d.name+" Nullable("+kind+")")
	}
	return strings.Join(columns, ", ")
}
