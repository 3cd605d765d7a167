package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
)

// calls is a wide table of call records.
var calls = dataset{
	name:   "calls",
	tables: []table{{name: "calls", firstColumn: "call_id", nullable: nullableCallColumns()}},
	draw: func(random *rand.Rand, s size) []workload {
		return []workload{phoneLookup(random, s), dimensionFilter(random, s), substringSearch(random, s)}
	},
	check: callSample,
}

// sortedCalls is the same file, which every engine sorts by phone number as it loads.
var sortedCalls = dataset{
	name:    "sorted-calls",
	tables:  []table{callsByCaller},
	draw:    func(random *rand.Rand, s size) []workload { return []workload{phoneLookup(random, s), callSample} },
	check:   callSample,
	studies: []study{{"scaling", studyScaling}},
}

var (
	callsByCaller = table{name: "calls", firstColumn: "call_id", nullable: nullableCallColumns(), sortColumn: "caller"}
	callSample    = filter("calls", "sample", "seconds=100", `col("seconds") == 100`)
)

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

// callsFile returns the path of the first so many call records, generating them if they are not in the cache.
func callsFile(f folders, rows int) (string, error) {
	path := f.cached("data", fmt.Sprintf("calls-%d.csv", rows))
	if exists(path) {
		return path, nil
	}
	log.Printf("generating %s", path)
	return path, saveWhole(path, func(partial string) error { return writeCalls(partial, rows) })
}

func phoneLookup(random *rand.Rand, s size) workload {
	return callLookup("caller", callFields(random.IntN(s.calls))[callerField])
}

func callLookup(column, phone string) workload {
	return filter("calls", "phone", column+"="+phone, fmt.Sprintf("col(%q) == %s", column, phone))
}

// dimensionFilter asks for the calls that are like a random one, which is itself among them.
func dimensionFilter(random *rand.Rand, s size) workload {
	call := callFields(random.IntN(s.calls))
	region, network, plan, seconds := call[regionField], call[networkField], call[planField], call[secondsField]
	return filter("calls", "dimensions",
		fmt.Sprintf("region='%s' and network='%s' and plan=%s and seconds>=%s", region, network, plan, seconds),
		fmt.Sprintf(`col("region") == %q, col("network") == %q, col("plan") == %s, col("seconds") >= %s`, region, network, plan, seconds))
}

// substringSearch looks for most of a random call's reference.
func substringSearch(random *rand.Rand, s size) workload {
	part := strings.Fields(callFields(random.IntN(s.calls))[noteField])[1][1:]
	w := filter("calls", "substring", "note like '%"+part+"%'", fmt.Sprintf(`col("note").str.contains(%q, literal=True)`, part))
	w.index = "CREATE INDEX notes ON calls (note) USING ngram"
	return w
}
