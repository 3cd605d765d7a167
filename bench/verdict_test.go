package main

import (
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// suiteOf takes DuckDB's and tablefs's time for each workload, named q0, q1 and so on.
func suiteOf(dataset string, size size, bytes int64, pairs ...[2]time.Duration) suiteResult {
	s := suiteResult{Dataset: dataset, Size: size, Form: "csv", InputBytes: bytes}
	for side, name := range []string{"duckdb", productName} {
		e := engineResult{Name: name, PeakMemoryBytes: bytes * 1e6, MemoryLimitBytes: 500e6}
		for i, pair := range pairs {
			e.Workloads = append(e.Workloads, workloadResult{Name: "q" + string(rune('0'+i)), Core: true, Runs: runs{{Elapsed: pair[side]}}})
		}
		s.Engines = append(s.Engines, e)
	}
	return s
}

func mixedReport() report {
	type pair = [2]time.Duration
	studied := suiteOf("lineitem", usual, 100, pair{200, 100}, pair{1999, 1000})
	studied.Studies = []findings{{
		Name:   "readers",
		Rows:   []timedRow{{"awk", map[string]time.Duration{"duckdb": 9, "polars": 3, productName: 4}}},
		Limits: []limit{{"idle RSS, MB", 51, 50}, {"idle CPU, ms", 0, 0}},
	}}
	return report{Suites: []suiteResult{
		studied,
		suiteOf("lineitem", small, 1, pair{100, 100}, pair{90, 100}),
		suiteOf("lineitem", large, 1000, pair{0, 1000}, pair{0, 11000}),
		suiteOf("weblog", usual, 100, pair{900, 100}, pair{50, 100}),
		suiteOf("doubles", usual, 100, pair{300, 100}, pair{120, 100}),
		suiteOf("tpch", usual, 100, pair{100, 50}, pair{100, 260}),
	}}
}

func TestVerdictListsExactlyWhatFallsShort(t *testing.T) {
	v := mixedReport().verdict()
	var got []string
	for _, target := range v {
		got = append(got, target.short...)
	}
	want := []string{
		"lineitem: q1, 1.99x",
		"doubles: geometric mean, 1.89x",
		"lineitem readers: awk, 0.75x",
		"lineitem, small: q1, 0.90x",
		"weblog: q1, 0.50x",
		"TPC-H, 1.55 times",
		"lineitem, large: q1, 11.0 times as long for 10.0 times the bytes",
		"lineitem, large, csv: peak RSS, MB, 1000 against 500",
		"lineitem, usual: idle RSS, MB, 51.0 against 50.0",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	if strings.Count(v.text(), "not measured") != 1 {
		t.Errorf("only calls was not measured:\n%s", v.text())
	}
}

func TestPublishingReplacesOnlyTheFigures(t *testing.T) {
	checkout := t.TempDir()
	results, page := filepath.Join(checkout, "results.json"), filepath.Join(checkout, "docs", "benchmarks.md")
	head, tail := "# Title\n"+figuresStart, figuresEnd+"Method\n"
	if err := errors.Join(os.Mkdir(filepath.Dir(page), 0o700), os.WriteFile(page, []byte(head+"stale\n"+tail), 0o600),
		mixedReport().save(results), publish(results, checkout), publish(results, checkout)); err != nil {
		t.Fatal(err)
	}
	text, pageErr := os.ReadFile(page)
	chart, chartErr := os.ReadFile(filepath.Join(checkout, "docs", chartFile))
	if err := errors.Join(pageErr, chartErr, xml.Unmarshal(chart, new(struct{}))); err != nil {
		t.Fatal(err)
	}
	if string(text) != head+"\n"+mixedReport().figures()+"\n"+tail {
		t.Errorf("the page is\n%s", text)
	}
	if !strings.Contains(string(chart), "weblog: geometric mean 2.12x") {
		t.Errorf("the chart is\n%s", chart)
	}
}
