package differential

import (
	"bytes"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"
)

var queries = flag.Int("queries", 400, "how many queries must agree")

const (
	queriesPerSeed = 100
	mostRows       = 20_000 // joins of joins can give billions
	null           = "\x00"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRandomQueriesAgreeWithDuckDB(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "tablefs")
	if out, err := exec.Command("go", "build", "-C", "../..", "-o", binary, "./cmd/tablefs").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for seed := range *queries / queriesPerSeed {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			compareEngines(t, binary, &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))})
		})
	}
}

func compareEngines(t *testing.T, binary string, g *generator) {
	duck, err := sql.Open("duckdb", "?threads=1&memory_limit=1GB&max_temp_directory_size=0B&autoinstall_known_extensions=false")
	must(t, err)
	defer func() { must(t, duck.Close()) }()
	store := filepath.Join(t.TempDir(), "store")
	must(t, os.WriteFile(store+".csv", []byte("a\n1\n"), 0o600))
	must(t, exec.Command(binary, "load", store, "first", store+".csv").Run())
	ours := func(statement string) (string, error) {
		var complaint bytes.Buffer
		command := exec.CommandContext(t.Context(), binary, "sql", store, statement)
		command.Stderr = &complaint
		out, err := command.Output()
		if err != nil {
			err = fmt.Errorf("%w: %s", err, &complaint)
		}
		return string(out), err
	}
	for _, statement := range g.setUp() {
		_, err := duck.Exec(statement)
		must(t, err)
		_, err = ours(statement)
		must(t, err)
	}
	for compared, refused := 0, 0; compared < queriesPerSeed; {
		query, ordered := g.query()
		want, err := reference(duck, asText(query))
		if err != nil {
			if refused++; refused > queriesPerSeed/2 {
				t.Fatalf("DuckDB refuses too many queries, such as %s: %v", query, err)
			}
			continue
		}
		compared++
		out, err := ours(query)
		got := parseCSV(out)
		agrees := func() bool {
			if !ordered {
				slices.Sort(got)
				slices.Sort(want)
			}
			return slices.Equal(got, want)
		}
		if err == nil && !agrees() {
			// DuckDB 2.0's optimiser gives 8 rows for one of the queries that has LIMIT 5.
			t.Logf("asking DuckDB again without its optimiser: %s", query)
			want, err = reference(duck, "pragma disable_optimizer; "+asText(query))
			_, enableErr := duck.Exec("pragma enable_optimizer")
			must(t, enableErr)
		}
		if err != nil || !agrees() {
			t.Errorf("%s\ngot  %d rows %.6q %v\nwant %d rows %.6q", query, len(got), unlike(got, want), err, len(want), unlike(want, got))
		}
	}
}

// unlike returns a few rows from where two answers part.
func unlike(rows, others []string) [][]string {
	for len(rows) > 0 && len(others) > 0 && rows[0] == others[0] {
		rows, others = rows[1:], others[1:]
	}
	var shown [][]string
	for _, row := range rows[:min(len(rows), 3)] {
		shown = append(shown, strings.Split(row, "|"))
	}
	return shown
}

func asText(query string) string { return "select cast(columns(*) as varchar) from (" + query + ")" }

func reference(duck *sql.DB, query string) (answer []string, err error) {
	rows, err := duck.Query(query)
	if err != nil {
		return nil, err
	}
	names, err := rows.Columns()
	for err == nil && len(answer) < mostRows && rows.Next() {
		values, targets := make([]sql.NullString, len(names)), make([]any, len(names))
		for i := range values {
			targets[i] = &values[i]
		}
		err = rows.Scan(targets...)
		fields := make([]string, len(values))
		for i, value := range values {
			if fields[i] = normalise(value.String); !value.Valid {
				fields[i] = null
			}
		}
		answer = append(answer, strings.Join(fields, "|"))
	}
	if err = errors.Join(err, rows.Err(), rows.Close()); len(answer) == mostRows {
		return nil, errors.New("the answer is too long to compare")
	}
	return answer, err
}

var field = regexp.MustCompile(`^(?:"((?:[^"]|"")*)"|([^,\n]*))([,\n])`)

// parseCSV skips the header. Unlike encoding/csv, it tells null from empty text.
func parseCSV(out string) (answer []string) {
	_, out, _ = strings.Cut(out, "\n")
	var fields []string
	for match := field.FindStringSubmatch(out); match != nil; match = field.FindStringSubmatch(out) {
		out = out[len(match[0]):]
		value := normalise(strings.ReplaceAll(match[1], `""`, `"`) + match[2])
		if match[0] == match[3] {
			value = null
		}
		if fields = append(fields, value); match[3] == "\n" {
			answer, fields = append(answer, strings.Join(fields, "|")), nil
		}
	}
	return answer
}

var fraction = regexp.MustCompile(`^-?\d+\.\d+$`)

// normalise drops the zeros that pad a number, and the sign of zero.
func normalise(value string) string {
	if !fraction.MatchString(value) {
		return value
	}
	if value = strings.TrimSuffix(strings.TrimRight(value, "0"), "."); value == "-0" {
		return "0"
	}
	return value
}
