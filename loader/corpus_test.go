package loader_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/tablefs/loader"
)

const corpus = "../../shared/corpus"

func corpusFile(t *testing.T, name string) string {
	if _, err := os.Stat(corpus); err != nil {
		t.Skip("the corpus is not here")
	}
	text, err := os.ReadFile(filepath.Join(corpus, name))
	must(t, err)
	return string(text)
}

func TestSpectrum(t *testing.T) {
	for name := range strings.FieldsSeq("comma_in_quotes empty empty_crlf escaped_quotes json newlines newlines_crlf quotes_and_newlines simple simple_crlf utf8") {
		var want, got []map[string]string
		must(t, json.Unmarshal([]byte(corpusFile(t, "csv-spectrum/json/"+name+".json")), &want))
		var tab table
		must(t, tab.load(corpusFile(t, "csv-spectrum/csvs/"+name+".csv")))
		for i, row := range tab.rows(t) {
			got = append(got, map[string]string{})
			for column, cell := range row {
				got[i][tab.schema[column].Name] = cell
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// Text must come back exactly as the standard library reads it, and plain numbers as the same number.
func TestRealFiles(t *testing.T) {
	for _, c := range []struct {
		name      string
		separator rune
		titles    int
	}{
		{"birdstrikes.csv", ',', 0}, {"census_il_geo_wide.csv", ',', 0}, {"epl_2324_dmy.csv", ',', 0}, {"jp_localgov_bom.csv", ',', 0},
		{"lu_power_semicolon.csv", ';', 0}, {"penguins_raw.csv", ',', 0}, {"rostock_roadworks.csv", ',', 0}, {"us_polls_2024.csv", ',', 0},
		{"us_unemployment.tsv", '\t', 0}, {"us_zipcodes.csv", ',', 0}, {"virginia_turnout.csv", ',', 0}, {"worldbank_gdp.csv", ',', 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := corpusFile(t, "real/"+c.name)
			reader := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff")))
			reader.Comma, reader.FieldsPerRecord = c.separator, -1
			want, err := reader.ReadAll()
			must(t, err)
			tab := table{options: loader.Options{BlockBytes: 50_000}}
			must(t, tab.load(text))
			t.Log(tab.last.Notes)
			compareRows(t, &tab, want[c.titles+1:])
		})
	}
}

func compareRows(t *testing.T, tab *table, want [][]string) {
	got := tab.rows(t)
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	for i, row := range got {
		for column, cell := range row {
			same := strings.ReplaceAll(cell, "\r\n", "\n") == want[i][column]
			if !tab.schema[column].Type.IsText() {
				number, err := strconv.ParseFloat(want[i][column], 64)
				loaded, _ := strconv.ParseFloat(cell, 64)
				same = err != nil || loaded == number
			}
			if !same {
				t.Fatalf("row %d, column %q: got %q, want %q", i, tab.schema[column].Name, cell, want[i][column])
			}
		}
	}
}

func TestShiftJIS(t *testing.T) {
	text := corpusFile(t, "real/jp_localgov_sjis.csv")
	if err := new(table).load(text); err == nil || !strings.Contains(err.Error(), `line 2, column "pref"`) {
		t.Errorf("without an encoding: %v", err)
	}
	tab := (&table{options: loader.Options{BlockBytes: 50_000}}).set(t, "encoding=shift_jis")
	must(t, tab.load(text))
	if rows := tab.rows(t); len(rows) != 1916 || rows[0][1] != "北海道" {
		t.Errorf("got %d rows, the first %q", len(rows), rows[0])
	}
}

// Each pair of ways to save a file must give the clean file's table, as a first load and as a later one.
func TestSavedForms(t *testing.T) {
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	layouts := map[string]func(string) string{
		"clean":         replace(),
		"title":         func(text string) string { return "Sales report\n" + text },
		"padded title":  func(text string) string { return "Sales report,,\n,,\n" + text },
		"details":       func(text string) string { return "Exported by,Ann\nOn,2024-05-06\n\n" + text },
		"blank rows":    replace("\n", "\n\n,,\n"),
		"trailing":      replace("\n", ",\n"),
		"no final line": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"repeated":      func(text string) string { return text + text[:strings.Index(text, "\n")+1] },
	}
	punctuations := map[string]func(string) string{
		"comma": replace(), "semicolon": replace(",", ";"), "tab": replace(",", "\t"), "pipe": replace(",", "|"),
		"spaces": replace(",", ", "), "CRLF": replace("\n", "\r\n"), "CR": replace("\n", "\r"),
		"quoted": func(text string) string {
			return strings.TrimSuffix(`"`+replace(",", `","`, "\n", "\"\n\"")(text+"\n"), `"`)
		},
		"sep line": func(text string) string { return "sep=;\n" + replace(",", ";")(text) },
		"UTF-16":   func(text string) string { return utf16(unicode.LittleEndian, unicode.UseBOM, text) },
	}
	for _, clean := range []string{
		"id,city,day\n1,Köln,2024-01-02\n2,,2024-01-03\n3,New York,\n",
		"first,last,city\nAnn,Lee,Rome\nBo,Ray,\nCy,Fox,Oslo\n",
		"name,amount,note\nx,5,\n",
	} {
		var want table
		must(t, errors.Join(want.load(clean), want.load(clean)))
		for layoutName, layout := range layouts {
			for name, punctuate := range punctuations {
				text, got := punctuate(layout(clean)), table{options: tiny}
				if err := errors.Join(got.load(text), got.load(text)); err != nil || got.show(t) != want.show(t) {
					t.Errorf("%s, %s: %q gave %q, %v", layoutName, name, text, got.show(t), err)
				}
			}
		}
	}
}
