package infer

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/format/types"
)

var bigint = types.Column{Type: types.Of(types.BigInt)}

func TestAFewCommasAreNoDecimalComma(t *testing.T) {
	check(t, fresh, commas, []example{
		{"2|2,2|0|2", "STRING odd(2,2)"},
		{"2,5|2,2|0", "DECIMAL(2,1): 2.5|2.2|0.0"},
		{"2|1.488,69|0|2", "DECIMAL(6,2): 2.00|1488.69|0.00|2.00"},
		{"2|-2,2|0|2", "DECIMAL(2,1): 2.0|-2.2|0.0|2.0"},
		{"2%|2,2%|0%", "DECIMAL(2,1) %: 2.0|2.2|0.0"},
	})
	check(t, bigint, commas, []example{{"2|2,2|0|2", "refused: decimal_mark"}})
	check(t, fresh, semicolons, []example{{"2|2,2|0", "DECIMAL(2,1): 2.0|2.2|0.0"}})
	check(t, bigint, Options{Delimiter: ',', DecimalMark: ','}, []example{{"2|2,2|0", "DECIMAL(20,1): 2.0|2.2|0.0"}})
}

func TestNumbersThatASpreadsheetRounded(t *testing.T) {
	check(t, bigint, commas, []example{{"4.00638E+12|5|4E+12|1.23457E+19", "BIGINT: !|5|!|!"}, {"1e+12|1.5E+3", "BIGINT: 1000000000000|1500"}})
	check(t, fresh, commas, []example{{"4006381333931|4.00638E+12", "STRING odd(4.00638E+12)"}, {"4.00638E+12|0.5", "DOUBLE: 4006380000000.0|0.5"}})
	check(t, types.Column{Name: "EAN"}, commas, []example{{"4.00638E+12", "STRING odd(4.00638E+12)"}})
}

func TestVersionsDoNotMerge(t *testing.T) {
	for _, name := range []string{"version", "appVersion", "ICD code", "node_id"} {
		check(t, types.Column{Name: name}, commas, []example{{"1.1|1.9|1.10", "STRING"}, {"1.1|1.9", "DECIMAL(2,1): 1.1|1.9"}})
	}
	for _, name := range []string{"paid", "code_coverage", "conversion", "net_rev"} {
		check(t, types.Column{Name: name}, commas, []example{{"1.1|1.10", "DECIMAL(3,2): 1.10|1.10"}})
	}
	check(t, types.Column{Name: "version", Type: types.DecimalOf(2, 1)}, commas, []example{{"1.10", "STRING odd(1.10)"}, {"1.2", "DECIMAL(2,1): 1.2"}})
	check(t, types.Column{Name: "id", Type: bigint.Type}, commas, []example{{"3.0", "BIGINT: 3"}, {"3.1", "STRING odd(3.1)"}})
}

func TestNoisyDoubles(t *testing.T) {
	const cells, want = "0.7516|1.0267|0.57989999999999997", "DOUBLE: 0.7516|1.0267|0.5799"
	check(t, fresh, commas, []example{{cells, want}})
	check(t, types.Column{Type: types.DecimalOf(5, 4)}, commas, []example{{cells, want}})
}

func TestAStrayExponentAmongWholeNumbers(t *testing.T) {
	many := strings.Repeat("17|", 200)
	for _, column := range []types.Column{fresh, bigint} {
		check(t, column, commas, []example{{many + "25200881568e6", "BIGINT: " + many + "25200881568000000"}})
	}
}

func TestDebitsAndCredits(t *testing.T) {
	check(t, fresh, commas, []example{
		{"5.00 DR|1,200.50 CR|0.00|2.00Dr", "DECIMAL(6,2): -5.00|1200.50|0.00|-2.00"},
		{"5.00|3.00 CR", "STRING odd(3.00 CR)"},
		{"12 DR|-5.00 DR", "STRING"},
		{"5.00 IDR", "DECIMAL(3,2) IDR: 5.00"},
	})
	check(t, types.Column{Type: types.DecimalOf(3, 2)}, commas, []example{{"5.00|3.00 CR", "refused: signs"}, {"3.00 CR", "refused: signs"}})
}

func TestCenturies(t *testing.T) {
	check(t, fresh, commas, []example{{"16/07/67|23/11/85", "refused: century_start"}, {"16-Jul-67", "refused: century_start"}})
	check(t, fresh, with(t, "date_format", "%d%m%y"), []example{{"160767", "refused: century_start"}})
	check(t, fresh, with(t, "century_start", "1930"), []example{{"16/07/57|23/11/29", "DATE: 1957-07-16|2029-11-23"}})
	for _, test := range []struct {
		name, cells string
		refused     bool
	}{{"due", "16/07/30", false}, {"due", "16/07/36", true}, {"date_of_birth", "16/07/30", true}, {"day", "16/07/30|16/07/85", true}} {
		f := NewFile([]types.Column{{Name: test.name}}, commas)
		f.rules.thisYear = 2025
		chunk := f.Chunk(0)
		chunk.Page(page(nil), page(strings.Split(test.cells, "|")), 0)
		if _, err := f.Decide(); (err != nil) != test.refused {
			t.Errorf("%s of %s: %v", test.name, test.cells, err)
		}
	}
}

func TestRoundedTimestamps(t *testing.T) {
	const cells = "2024-03-16T10:00:00.1234567Z|2024-12-31T23:59:59.9999995Z"
	check(t, fresh, with(t, "round_timestamps", "true"), []example{{cells, "TIMESTAMPTZ: 2024-03-16 10:00:00.123457+00|2025-01-01 00:00:00+00"}})
	result, err := load([]types.Column{{}}, commas, [][]string{strings.Split(cells, "|")}, onePage)
	if err != nil || !result.Columns[0].Type.IsText() || !strings.Contains(strings.Join(result.Notes, ""), "round_timestamps") {
		t.Errorf("got %v, %q, %v", result.Columns, result.Notes, err)
	}
}

func TestMemoryHasAScope(t *testing.T) {
	type file struct {
		options Options
		cells   string
	}
	for name, test := range map[string]struct {
		files []file
		want  string // the last cell, or the property that is asked for
	}{
		"same separator":           {[]file{{semicolons, "1,5"}, {semicolons, "1.000"}}, "1000"},
		"against custom":           {[]file{{semicolons, "1,5"}, {commas, "1.000"}}, "decimal_mark"},
		"with custom":              {[]file{{semicolons, "1.5"}, {commas, "1,000"}}, "1000"},
		"another separator":        {[]file{{commas, "1.5"}, {semicolons, "1.000"}}, "decimal_mark"},
		"both marks":               {[]file{{semicolons, "1.5"}, {semicolons, "1,5"}, {semicolons, "1.000"}}, "decimal_mark"},
		"a list teaches nothing":   {[]file{{commas, "1|2|1,5"}, {commas, "1,000"}}, "1000"},
		"same spelling":            {[]file{{commas, "3/25/2024"}, {semicolons, "01/04/24"}}, "2024-01-04"},
		"dots after slashes":       {[]file{{commas, "3/25/2024"}, {commas, "01.04.2024"}}, "2024-04-01"},
		"slashes after dots":       {[]file{{commas, "25.03.2024"}, {commas, "01/04/2024"}}, "date_order"},
		"dots against custom":      {[]file{{commas, "03.25.2024"}, {commas, "01.04.2024"}}, "date_order"},
		"two spellings in a file":  {[]file{{commas, "3/25/2024|01.04.2024"}}, "2024-04-01"},
		"half converted":           {[]file{{commas, "13-04-2024|4/5/2024"}}, "date_order"},
		"both orders":              {[]file{{commas, "3/25/2024"}, {commas, "25/3/2024"}, {commas, "1/4/2024"}}, "date_order"},
		"a property is no proof":   {[]file{{Options{DateOrder: DayFirst}, "1/4/2024"}, {commas, "1/4/2024"}}, "date_order"},
		"a year that came first":   {[]file{{with(t, "date_format", "yy/MM/dd"), "24/03/25"}, {commas, "24/03/27"}}, "date_format"},
		"another century":          {[]file{{with(t, "century_start", "2000"), "25/03/71"}, {commas, "26/03/72"}}, "century_start"},
		"credits after debits":     {[]file{{commas, "1.00 DR"}, {commas, "8.00|7.00 CR"}}, "7.00"},
		"but a property is a sign": {[]file{{commas, "3/25/2024"}, {Options{DateOrder: DayFirst}, "1/4/2024"}, {commas, "1/4/2024"}}, "date_order"},
	} {
		var stored []byte
		var got string
		for _, f := range test.files {
			if stored != nil {
				must(t, json.Unmarshal(stored, &f.options.Earlier))
			}
			result, err := load([]types.Column{{}}, f.options, [][]string{strings.Split(f.cells, "|")}, onePage)
			if err != nil {
				_, advice, _ := strings.Cut(err.Error(), " set ")
				got, _, _ = strings.Cut(advice, " ")
				break
			}
			got = slices.Concat(result.values...)[len(result.values[0])-1]
			stored, err = json.Marshal(result.Settled)
			must(t, err)
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestMemoryOfTheFirstRelease(t *testing.T) {
	options := semicolons
	must(t, json.Unmarshal([]byte(`{"decimal_mark":44,"delimiter":59,"date_order":"mdy"}`), &options.Earlier))
	check(t, fresh, options, []example{{"1.000", "BIGINT: 1000"}, {"1/4/2024", "DATE: 2024-01-04"}, {"01.04.2024", "DATE: 2024-04-01"}})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTextInAWorkbookThatGoesAgainstTheAssumedMark(t *testing.T) {
	cells := [][]string{{"3", "1.200"}, {"1.250,5", "4"}}
	if _, err := load(make([]types.Column, 2), Options{DecimalMark: '.', MarkAssumed: true}, cells, onePage); err == nil || !strings.Contains(err.Error(), "decimal_mark") {
		t.Errorf("got %v", err)
	}
	result, err := load(make([]types.Column, 2), Options{DecimalMark: ','}, cells, onePage)
	if must(t, err); result.values[0][1] != "1200" {
		t.Errorf("got %v", result.values)
	}
}
