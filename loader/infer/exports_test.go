package infer

import (
	"strings"
	"testing"

	"example.com/tablefs/format/types"
)

func TestWholeNumbersStayIntegers(t *testing.T) {
	check(t, fresh, commas, []example{
		{"1e+05|3", "BIGINT: 100000|3"},
		{"1.23457E+15", "DOUBLE: 1234570000000000.0"},
	})
	check(t, types.Column{Type: types.Of(types.BigInt)}, commas, []example{
		{"3.0||0.00|10.0", "BIGINT: 3|∅|0|10"},
		{"3.0|4.0|4.5", "DECIMAL(20,1): 3.0|4.0|4.5"},
		{"3.0|0.05", "DECIMAL(21,2): 3.00|0.05"},
	})
}

func TestIntegersWidenToDoubleOnlyIfTheyFit(t *testing.T) {
	for fits, want := range map[bool]string{true: "DOUBLE: NaN|2.0", false: "BIGINT: !|2"} {
		options := Options{Delimiter: ',', FitsDouble: func(types.Column) bool { return fits }}
		check(t, types.Column{Type: types.Of(types.BigInt)}, options, []example{{"NaN|2", want}})
	}
}

func TestStatisticalOfficesNulls(t *testing.T) {
	check(t, fresh, commas, []example{{"..|–|n.a.|5", "BIGINT: ∅|∅|∅|5"}})
}

func TestDatesThatMayStartWithAShortYear(t *testing.T) {
	check(t, fresh, commas, []example{
		{"24/01/15|24/01/16|24/02/28", "refused: date_format"},
		{"15/01/24|16/01/24", "DATE: 2024-01-15|2024-01-16"},
		{"31/12/15|31/12/16", "DATE: 2015-12-31|2016-12-31"},
	})
	check(t, fresh, with(t, "date_format", "yy/MM/dd"), []example{{"24/01/15|24/01/16", "DATE: 2024-01-15|2024-01-16"}})
	check(t, fresh, Options{DateOrder: DayFirst}, []example{{"24/01/15|24/01/16", "DATE: 2015-01-24|2016-01-24"}})
}

func TestContinentalFileHasNoUsualMark(t *testing.T) {
	for _, other := range []string{"25.06.2021", "5 €"} {
		_, err := load(make([]types.Column, 2), Options{Delimiter: '\t'}, [][]string{{"1.250"}, {other}}, plan{pageRows: 1, chunkPages: 1})
		if err == nil || !strings.Contains(err.Error(), "decimal_mark") {
			t.Errorf("beside %s: %v", other, err)
		}
	}
}
