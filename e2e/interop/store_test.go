//go:build interop

package interop

import (
	"encoding/csv"
	"encoding/json"
	"math/big"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// store is the directory of a store, which is used through the tablefs command.
type store string

func newStore(t *testing.T) store { return store(filepath.Join(t.TempDir(), "store")) }

func (s store) run(t *testing.T, subcommand string, args ...string) string {
	t.Helper()
	return run(t, nil, mounttest.Binary(t), append([]string{subcommand, string(s)}, args...)...)
}

// export writes the rows of a table to a JSON Lines file, and returns its path.
func (s store) export(t *testing.T, table string) string {
	t.Helper()
	return writeFile(t, filepath.Join(t.TempDir(), "rows.jsonl"), s.run(t, "cat", table+"/query/out.jsonl"))
}

func (s store) query(t *testing.T, sql string) (columns []string, result rows) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(s.run(t, "sql", sql))).ReadAll()
	must(t, err)
	for _, record := range records[1:] {
		row := make([]cell, len(record))
		for i, text := range record {
			row[i] = cell(text)
		}
		result = append(result, row)
	}
	return records[0], result
}

// agrees checks another engine's answer to a query that has rows.
func (s store) agrees(t *testing.T, sql string, got rows) {
	t.Helper()
	_, want := s.query(t, sql)
	if len(want) == 0 {
		t.Fatalf("%s: tablefs has no rows, so this shows nothing", sql)
	}
	requireRows(t, sql, got, want)
}

// cell is a value as text. Null is empty.
type cell string

type rows [][]cell

func (c *cell) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(c))
	}
	*c = cell(data)
	return nil
}

// same lets engines print one number differently, but allows no rounding.
func (c cell) same(other cell) bool {
	if c == other {
		return true
	}
	a, aIsNumber := new(big.Rat).SetString(string(c))
	b, bIsNumber := new(big.Rat).SetString(string(other))
	return aIsNumber && bIsNumber && a.Cmp(b) == 0
}

func requireRows(t *testing.T, what string, got, want rows) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if !slices.EqualFunc(got[i], want[i], cell.same) {
			t.Fatalf("%s: row %d\n got: %q\nwant: %q", what, i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s: got %d rows, want %d", what, len(got), len(want))
	}
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
