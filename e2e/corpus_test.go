package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// corpus returns the files that match a pattern in the folder of other people's
// data, which lies beside the repository and is not part of it.
func corpus(t *testing.T, pattern string) []string {
	t.Helper()
	pattern, err := filepath.Abs(filepath.Join("../../shared/corpus", pattern))
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Skipf("there is no %s", pattern)
	}
	return paths
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func parseCSV(t *testing.T, text string) [][]string {
	t.Helper()
	// encoding/csv would drop the CR of a CRLF inside quotes, which is part of the value.
	const carriageReturn = "\x00"
	parts := strings.Split(text, `"`)
	for i := 1; i < len(parts); i += 2 {
		parts[i] = strings.ReplaceAll(parts[i], "\r", carriageReturn)
	}
	records, err := csv.NewReader(strings.NewReader(strings.Join(parts, `"`))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		for i := range record {
			record[i] = strings.ReplaceAll(record[i], carriageReturn, "\r")
		}
	}
	return records
}

// roundTrip drops a file into a new table, and returns the table's name and rows.
func roundTrip(t *testing.T, m *mounttest.Mount, path string) (string, [][]string) {
	t.Helper()
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return name, parseCSV(t, m.Run(fmt.Sprintf("mkdir mnt/%s; cp '%s' mnt/%[1]s/incoming/; cat mnt/%[1]s/query/out.csv", name, path)))
}

func TestCSVSpectrum(t *testing.T) {
	paths := corpus(t, "csv-spectrum/csvs/*.csv")
	m := start(t)
	for _, path := range paths {
		name, got := roundTrip(t, m, path)
		var want []map[string]string
		if err := json.Unmarshal([]byte(readFile(t, corpus(t, "csv-spectrum/json/"+name+".json")[0])), &want); err != nil {
			t.Fatal(err)
		}
		if len(got) != len(want)+1 || len(got[0]) != len(want[0]) {
			t.Errorf("%s came back as %q, want %q", name, got, want)
			continue
		}
		for row, record := range got[1:] {
			for i, column := range got[0] {
				if value, ok := want[row][column]; !ok || record[i] != value {
					t.Errorf("%s row %d, %s: got %q, want %q", name, row+1, column, record[i], value)
				}
			}
		}
	}
}

func TestRealFilesComeBackIntact(t *testing.T) {
	for _, file := range []string{"birdstrikes", "us_zipcodes", "penguins_raw", "us_unemployment"} {
		t.Run(file, func(t *testing.T) {
			path := corpus(t, "real/"+file+".?sv")[0]
			m := start(t)
			name, got := roundTrip(t, m, path)
			text := readFile(t, path)
			if filepath.Ext(path) == ".tsv" {
				text = strings.ReplaceAll(text, "\t", ",") // it holds only numbers
			}
			want := parseCSV(t, text)
			if len(got) != len(want) || !slices.Equal(got[0], want[0]) {
				t.Fatalf("got %d rows of %q, want %d of %q", len(got), got[0], len(want), want[0])
			}
			for i, column := range parseCSV(t, m.Run("cat mnt/"+name+"/columns.csv"))[1:] {
				for row := 1; row < len(want); row++ {
					if !intact(column[1], got[row][i], want[row][i]) {
						t.Fatalf("row %d, %s %s: got %q, want %q", row, column[0], column[1], got[row][i], want[row][i])
					}
				}
			}
		})
	}
}

// intact compares text exactly and numbers by value. NA is null except in text,
// and a leading zero marks a code, which must keep it. A DOUBLE may have been written with needless digits.
func intact(columnType, got, want string) bool {
	if got == want || columnType == "STRING" {
		return got == want
	}
	if want == "NA" {
		return got == ""
	}
	if f, err := strconv.ParseFloat(got, 64); err == nil && columnType == "DOUBLE" {
		if _, fraction, _ := strings.Cut(want, "."); len(want) > 16 && strconv.FormatFloat(f, 'f', len(fraction), 64) == want {
			return true
		}
	}
	a, isNumber := new(big.Rat).SetString(got)
	b, wasNumber := new(big.Rat).SetString(want)
	isCode := len(want) > 1 && want[0] == '0' && want[1] != '.'
	return isNumber && wasNumber && !isCode && a.Cmp(b) == 0
}

func TestBirdstrikesFilter(t *testing.T) {
	path := corpus(t, "real/birdstrikes.csv")[0]
	m := start(t)
	_, all := roundTrip(t, m, path)
	cost := slices.IndexFunc(all[0], func(name string) bool { return strings.HasPrefix(name, "Cost Total") })
	want := all[:1:1]
	for _, record := range all[1:] {
		if value, ok := new(big.Rat).SetString(record[cost]); ok && value.Cmp(big.NewRat(100_000, 1)) > 0 {
			want = append(want, record)
		}
	}
	got := parseCSV(t, m.Run("cat 'mnt/birdstrikes/query/cost_total>100000/out.csv'"))
	if len(want) < 2 || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %d rows, want %d", len(got)-1, len(want)-1)
	}
}
