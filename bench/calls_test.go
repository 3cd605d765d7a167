package main

import (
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
