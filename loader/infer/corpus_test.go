package infer

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/tablefs/format/types"
)

func loadReal(t *testing.T, name string, delimiter byte) loaded {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../../shared/corpus/real", name))
	if err != nil {
		t.Skip("no corpus:", err)
	}
	reader := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	reader.Comma, reader.FieldsPerRecord = rune(delimiter), -1
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	width := len(rows[len(rows)-1])
	rows = slices.DeleteFunc(rows, func(row []string) bool { return len(row) != width })
	columns, cells := make([]types.Column, width), make([][]string, width)
	for i := range columns {
		columns[i].Name = rows[0][i]
		for _, row := range rows[1:] {
			cells[i] = append(cells[i], row[i])
		}
	}
	result, err := load(columns, Options{Delimiter: delimiter}, cells, plan{pageRows: 2048, chunkPages: 4})
	if err != nil || len(result.explained) > 0 {
		t.Fatal(err, result.explained)
	}
	return result
}

func TestRealFiles(t *testing.T) {
	for _, test := range []struct {
		name      string
		delimiter byte
		want      map[string]string
	}{
		{"birdstrikes.csv", ',', map[string]string{"Flight Date": "DATE", "Effect Amount of damage": "STRING", "Speed IAS in knots": "BIGINT"}},
		{"census_il_geo_wide.csv", ',', map[string]string{"SUMLEV": "STRING", "CIFSN": "NULL", "AREALAND": "BIGINT"}},
		{"epl_2324_dmy.csv", ',', map[string]string{"Date": "DATE", "FTR": "STRING"}},
		{"jp_localgov_bom.csv", ',', map[string]string{"lgcode": "STRING", "cid": "BIGINT"}},
		{"lu_power_semicolon.csv", ';', map[string]string{"Uhrzeit": "STRING", "DateTime": "TIMESTAMP", "Biomasse [MWh]": "DECIMAL(4,2)"}},
		{"penguins_raw.csv", ',', map[string]string{"Body Mass (g)": "BIGINT", "Culmen Length (mm)": "DECIMAL(3,1)", "Sex": "STRING"}},
		{"rostock_roadworks.csv", ',', map[string]string{"latitude": "DOUBLE", "baubeginn": "TIMESTAMPTZ", "strasse_schluessel": "STRING"}},
		{"us_polls_2024.csv", ',', map[string]string{"start_date": "DATE", "internal": "BOOLEAN"}},
		{"us_unemployment.tsv", '\t', map[string]string{"rate": "DECIMAL(4,3)"}},
		{"us_zipcodes.csv", ',', map[string]string{"zip_code": "STRING", "longitude": "DECIMAL(9,6)"}},
		{"virginia_turnout.csv", ',', map[string]string{"2021 votes": "BIGINT", "2023 cvap_turnout": "DECIMAL(4,2) %"}},
		{"worldbank_gdp.csv", ',', map[string]string{"2000": "DOUBLE"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			result := loadReal(t, test.name, test.delimiter)
			got := map[string]string{}
			for _, column := range result.Columns {
				got[column.Name] = describe(column)
			}
			for name, want := range test.want {
				if got[name] != want {
					t.Errorf("%s is %s, want %s", name, got[name], want)
				}
			}
		})
	}
}

func TestRealFeedKeepsItsDatesAcrossFormats(t *testing.T) {
	if !slices.Equal(loadReal(t, "epl_2324_dmy.csv", ',').values[0], loadReal(t, "epl_2324_iso.csv", ',').values[0]) {
		t.Error("the dates differ")
	}
}
