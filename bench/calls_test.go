package main

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCallsAreWideSkewedAndSparse(t *testing.T) {
	const rows = 5000
	names := strings.Split(strings.TrimSpace(callHeader()), ",")
	if len(names) != callColumns || names[callerField] != "caller" || names[secondsField] != "seconds" {
		t.Fatalf("the header is %v", names)
	}
	callers, regions, nulls := map[string]bool{}, map[string]int{}, 0
	for row := range rows {
		fields := callFields(row)
		if len(fields) != callColumns {
			t.Fatalf("row %d has %d fields", row, len(fields))
		}
		callers[fields[callerField]] = true
		regions[fields[regionField]]++
		for _, field := range fields {
			if field == "" {
				nulls++
			}
		}
	}
	if len(callers) != rows || regions["A0"] < 10*regions["K4"] || nulls < rows*callColumns/4 {
		t.Errorf("%d callers, %d nulls, regions %v", len(callers), nulls, regions)
	}
}

func TestTheSeedDecidesTheQuestions(t *testing.T) {
	draw := func(seed uint64) []workload { return calls.draw(rand.New(rand.NewPCG(seed, 0)), sizes[0]) }
	first, again, other := draw(1), draw(1), draw(2)
	for i, w := range first {
		if w != again[i] || w == other[i] {
			t.Errorf("seed 1 gave %q and %q, seed 2 %q", w.sql, again[i].sql, other[i].sql)
		}
	}
}
