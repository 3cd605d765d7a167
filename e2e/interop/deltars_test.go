//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// putting picks the nth request that writes an object with the given text in its name.
func putting(n int, text string) func(*http.Request) bool {
	return func(r *http.Request) bool {
		if r.Method == http.MethodPut && strings.Contains(r.URL.Path, text) {
			n--
		}
		return n == 0
	}
}

func TestDeltaRS(t *testing.T) {
	server := startSeaweedFS(t)
	t.Run("lineitem", func(t *testing.T) { testDeltaRSLineitem(t, server) })
	t.Run("types", func(t *testing.T) { testDeltaRSTypes(t, server) })
	// One value that has no bound stops delta-rs from skipping by its column, which would hide a wrong bound.
	t.Run("bounds", func(t *testing.T) {
		skipping := testDeltaRSTypes(t, server, "NaN", "inf", "0001-", "1582-", "9999-12-31 23:59:59.999999", "99999999.9999", `\udbff`)
		for _, column := range []string{"Small", "big", "ratio", "price", "medium", "wide", "day", "moment", "instant", "words", "code"} {
			if !slices.Contains(skipping, column) {
				t.Errorf("no filter on %q skipped a file", column)
			}
		}
	})
}

// answers reads the JSON that a script prints: the rows of each query.
func answers(t *testing.T, output string, queries int) []rows {
	t.Helper()
	var results []rows
	must(t, json.Unmarshal([]byte(output), &results))
	if len(results) != queries {
		t.Fatalf("got %d answers to %d queries", len(results), queries)
	}
	return results
}

func testDeltaRSLineitem(t *testing.T, server endpoint) {
	s, url := newStore(t), "s3://"+bucket+"/lineitem"
	ask := func(queries ...string) []rows {
		return answers(t, python(t, server.env(), "deltars_query.py", append([]string{url, "lineitem"}, queries...)...), len(queries))
	}
	s.run(t, "sql", createLineitem)
	for part := range lineitemParts {
		s.run(t, "load", "lineitem", lineitemPart(t, part))
	}
	server.publishKilled(t, s, putting(3, ".parquet"), "--file-size=4MiB", "lineitem", url)
	server.publish(t, s, "--file-size=4MiB", "lineitem", url)
	for i, got := range ask(lineitemQueries...) {
		s.agrees(t, lineitemQueries[i], got)
	}

	for i, kill := range []struct {
		moment    string
		fatal     func(*http.Request) bool
		committed bool
	}{
		{"among the data files", putting(2, ".parquet"), false},
		{"before the commit", putting(1, "_delta_log/0"), false},
		{"before the manifest", putting(1, "manifest"), true},
	} {
		t.Log("killed", kill.moment)
		_, want := s.query(t, pricingSummary)
		s.run(t, "sql", fmt.Sprintf("DELETE FROM lineitem WHERE l_orderkey < 250000 AND l_linenumber = %d", i+1))
		server.publishKilled(t, s, kill.fatal, "--file-size=4MiB", "lineitem", url)
		if kill.committed {
			_, want = s.query(t, pricingSummary)
		}
		requireRows(t, "killed "+kill.moment, ask(pricingSummary)[0], want)
		server.publish(t, s, "--file-size=4MiB", "lineitem", url)
		s.agrees(t, pricingSummary, ask(pricingSummary)[0])
	}
}

// testDeltaRSTypes checks the rows and many filters, and returns the columns by which files were skipped.
func testDeltaRSTypes(t *testing.T, server endpoint, without ...string) []string {
	s, url := newStore(t), "s3://"+bucket+"/"+t.Name()
	s.loadTypes(t, without...)
	server.publishKilled(t, s, putting(5, ".parquet"), filePerLoad, "types", url)
	server.publish(t, s, filePerLoad, "types", url)
	var skipping []string
	must(t, json.Unmarshal([]byte(python(t, server.env(), "deltars_check.py", url, s.export(t, "types"))), &skipping))
	return skipping
}
