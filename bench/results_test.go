package main

import (
	"strings"
	"testing"
	"time"
)

func resultOf(name string, a *answer, times ...time.Duration) engineResult {
	w := workloadResult{Name: "like", Answer: a}
	for _, elapsed := range times {
		w.Runs = append(w.Runs, timing{Elapsed: elapsed * time.Millisecond})
	}
	return engineResult{Name: name, Workloads: []workloadResult{w}, DiskBytes: 191e6, PeakMemoryBytes: 25e6}
}

func TestTableComparesBestRunWithBestPeer(t *testing.T) {
	a := mustDigest(t, "a\n1\n")
	s := suiteResult{Dataset: "data", Size: small, Form: "csv", InputBytes: 1e6, Engines: []engineResult{
		resultOf("duckdb", a, 130, 120), resultOf("polars", a, 20, 300), resultOf(productName, a, 9, 8),
	}}
	s.checkAnswers(s.Engines[0], s.Engines[1:])
	want := `
### data, small, csv (1.00 MB)

| workload     | rows | duckdb | polars | tablefs | speedup | first byte | daemon CPU |
| ------------ | ---: | -----: | -----: | ------: | ------: | ---------: | ---------: |
| like         |    1 |    120 |   20.0 |    8.00 |   2.50x |            |            |
| on disk, MB  |      |    191 |    191 |     191 |         |            |            |
| peak RSS, MB |      |   25.0 |   25.0 |    25.0 |         |            |            |

The answers agree.

`
	if got := s.text(); got != want {
		t.Errorf("got:%swant:%s", got, want)
	}
}

func TestWrongOrEmptyAnswersFailTheRun(t *testing.T) {
	for _, c := range []struct{ reference, product, complaint string }{
		{"a\n1\n", "a\n2\n", "answers to like differ"},
		{"a\n", "a\n", "like matches no row"},
	} {
		s := suiteResult{Engines: []engineResult{
			resultOf("duckdb", mustDigest(t, c.reference), 1), resultOf(productName, mustDigest(t, c.product), 1),
		}}
		s.checkAnswers(s.Engines[0], s.Engines[1:])
		if err := (report{Suites: []suiteResult{s}}).failures(); err == nil || !strings.Contains(err.Error(), c.complaint) {
			t.Errorf("got %v, want %q", err, c.complaint)
		}
		if !strings.Contains(s.text(), "FAILED") {
			t.Errorf("the table does not mention the failure:%s", s.text())
		}
	}
}

func TestOnlyAnEngineThatTrimsMayLoseSpaces(t *testing.T) {
	for _, c := range []struct {
		text          string
		trims, agrees bool
	}{
		{"a\nbold\n", true, true},
		{"a\nbold\n", false, false},
		{"a\nbolt\n", true, false},
	} {
		other := resultOf("other", mustDigest(t, c.text), 1)
		other.TrimsSpaces = c.trims
		s := suiteResult{Engines: []engineResult{resultOf("duckdb", mustDigest(t, "a\n bold \n"), 1), other}}
		if s.checkAnswers(s.Engines[0], s.Engines[1:]); (s.Failures == nil) != c.agrees {
			t.Errorf("%+v: got %v", c, s.Failures)
		}
	}
}
