package infer

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// example is a column's cells, joined by |, and its type followed by its values.
// Text that comes back unchanged is left out.
type example struct{ cells, want string }

func check(t *testing.T, column types.Column, options Options, examples []example) {
	t.Helper()
	for _, test := range examples {
		cells := strings.Split(test.cells, "|")
		for _, p := range []plan{{pageRows: 100, chunkPages: 1}, {pageRows: 1, chunkPages: 2}} {
			result, err := load([]types.Column{column}, options, [][]string{cells}, p)
			if err != nil {
				if property, ok := strings.CutPrefix(test.want, "refused: "); !ok || !strings.Contains(err.Error(), property) {
					t.Errorf("%s: %v, want %s", test.cells, err, test.want)
				}
				continue
			}
			got := describe(result.Columns[0])
			if !result.Columns[0].Type.IsText() || !slices.Equal(result.values[0], cells) {
				got += ": " + strings.Join(result.values[0], "|")
			}
			if got != test.want {
				t.Errorf("%s: got %s, want %s", test.cells, got, test.want)
			}
		}
	}
}

var (
	fresh      types.Column
	commas     = Options{Delimiter: ','}
	semicolons = Options{Delimiter: ';'}
)

func with(t *testing.T, name, value string) (o Options) {
	t.Helper()
	if known, err := o.Set(name, value); !known || err != nil {
		t.Fatalf("%s: %v, %v", name, known, err)
	}
	return o
}

func TestNumbers(t *testing.T) {
	check(t, fresh, commas, []example{
		{"1|-20|| 3 ", "BIGINT: 1|-20|∅|3"},
		{"9223372036854775807|-9223372036854775808", "BIGINT: 9223372036854775807|-9223372036854775808"},
		{"4|4|2.6", "DECIMAL(2,1): 4.0|4.0|2.6"},
		{".097|.16|-.5", "DECIMAL(4,3): 0.097|0.160|-0.500"},
		{"1.250", "DECIMAL(4,3): 1.250"},
		{"12345678901234567890123456789012.123456|-1", "DECIMAL(38,6): 12345678901234567890123456789012.123456|-1.000000"},
		{"1234567890123.45|5.5", "DECIMAL(15,2): 1234567890123.45|5.50"},
		{"0.30000000000000004|0.1", "DOUBLE: 0.30000000000000004|0.1"},
		{"0.10000000000000001|0.5", "DOUBLE: 0.1|0.5"},
		{"0.12345678901234567|0.5", "DECIMAL(18,17): 0.12345678901234567|0.50000000000000000"},
		{"1.000000000000000056e-01", "DOUBLE: 0.1"},
		{"1.5e3|2E-2|1e5", "DOUBLE: 1500.0|0.02|100000.0"},
		{"1.5e3|9007199254740993", "BIGINT: 1500|9007199254740993"},
		{"NaN|8.5|-inf", "DOUBLE: NaN|8.5|-inf"},
		{"NaN|9007199254740993|1", "STRING odd(NaN)"},
		{"1e999|1", "STRING"},
		{"INF", "STRING"},
		{"1,250|12", "BIGINT: 1250|12"},
		{"1,234,567.5|12,34,567", "DECIMAL(8,1): 1234567.5|1234567.0"},
		{"1'234.50|1 234|1\u202f234", "DECIMAL(6,2): 1234.50|1234.00|1234.00"},
		{"+5|-3|−2", "BIGINT: 5|-3|-2"},
		{"(1,200.50)|3.25-|7.", "DECIMAL(6,2): -1200.50|-3.25|7.00"},
		{"1|2|12,5x", "STRING odd(12,5x)"},
		{"1.5|2.5|3,5", "STRING odd(3,5)"},
		{"1|a|b", "STRING"},
	})
}

func TestCodesStayText(t *testing.T) {
	check(t, fresh, commas, []example{
		{"88210|00731|12345", "STRING"},
		{"5|120|007", "STRING odd(007)"},
		{"40000000000000000001|40000000000000000002", "STRING"},
		{"+4930123456|+4940123456", "STRING"},
		{"+49|+1", "STRING"},
		{"1E5|12E3|1234", "STRING"},
		{"1E5|A7B|C3D", "STRING"},
		{"192.168.100.200", "STRING"},
		{"123 456 789", "STRING"},
		{"1.2.10|2021.1.3", "STRING"},
		{"12A|14A", "STRING"},
		{"1990s|1980s", "STRING"},
		{"1.|2.", "STRING"},
		{"0x1F|1_000", "STRING"},
	})
}

func TestDecimalMarks(t *testing.T) {
	check(t, fresh, semicolons, []example{
		{"12.500|0.250", "DECIMAL(5,3): 12.500|0.250"},
		{"12,5|0,25", "DECIMAL(4,2): 12.50|0.25"},
		{"1.250|1.234,5", "DECIMAL(5,1): 1250.0|1234.5"},
		{"1.250|1.250.000", "BIGINT: 1250|1250000"},
		{"1,5E-03", "DOUBLE: 0.0015"},
		{"1.250", "refused: decimal_mark"},
		{"1,250|7", "refused: decimal_mark"},
		{"1.250|a|b", "STRING"},
	})
	check(t, fresh, Options{Delimiter: '\t'}, []example{{"1.250", "DECIMAL(4,3): 1.250"}, {"1,250", "refused: decimal_mark"}})
	check(t, fresh, Options{Delimiter: ';', DecimalMark: ','}, []example{{"1.250", "BIGINT: 1250"}, {"1|1.5", "STRING odd(1.5)"}})
	german := Settled{Marks: Memory{Proved: [2]string{"", ";"}}}
	check(t, fresh, Options{Delimiter: ';', Earlier: german}, []example{{"1.250", "BIGINT: 1250"}, {"1.25", "DECIMAL(3,2): 1.25"}})
	check(t, fresh, Options{Delimiter: ',', Earlier: german}, []example{{"1.250", "refused: decimal_mark"}})
}

func TestUnits(t *testing.T) {
	check(t, fresh, commas, []example{
		{"$5|-$1,200.50|$-3|($2)|$(4)", "DECIMAL(6,2) $: 5.00|-1200.50|-3.00|-2.00|-4.00"},
		{"66%|NA|-0.5 %", "DECIMAL(3,1) %: 66.0|∅|-0.5"},
		{"5,50 €|€6", "DECIMAL(3,2) €: 5.50|6.00"},
		{"EUR 5|6 EUR", "BIGINT EUR: 5|6"},
		{"5kg|6 kg", "BIGINT kg: 5|6"},
		{"$5|$6|€7", "STRING odd(€7)"},
		{"5%|6%|7", "STRING odd(7)"},
		{"€5|£1|6", "STRING odd(£1)"},
	})
	check(t, types.Column{Type: types.Of(types.BigInt), Unit: "$"}, commas, []example{
		{"€5", "refused: has the unit €, but the column has the unit $"},
		{"0.66", "refused: has no unit"},
		{"€5|£1|$6", "BIGINT $: !|!|6"},
		{"$5|$6|7", "BIGINT $: 5|6|!"},
		{"|NA", "BIGINT $: ∅|∅"},
	})
	declared := types.Column{Type: types.DecimalOf(5, 2), Declared: true}
	check(t, declared, Options{EmptyTable: true}, []example{{"$5", "DECIMAL(5,2) $: 5.00"}})
	check(t, declared, Options{}, []example{{"$5", "refused: unit"}})
}

func TestNullsAndBooleans(t *testing.T) {
	check(t, fresh, commas, []example{
		{`1|NA|n/a|#N/A|NULL|\N|-| `, "BIGINT: 1|∅|∅|∅|∅|∅|∅|∅"},
		{"NA|NO|", "STRING: NA|NO|∅"},
		{"None| a ", "STRING"},
		{"|", "NULL: ∅|∅"},
		{"NULL|", "NULL: ∅|∅"},
		{"NA", "STRING odd(NA)"},
		{"TRUE|false|NA", "BOOLEAN: true|false|∅"},
		{"true|false|maybe", "STRING odd(maybe)"},
		{"Yes|No", "STRING"},
	})
	check(t, fresh, with(t, "null_values", "-999,?,1900-01-01"), []example{
		{"-111|-222|-999|?", "BIGINT: -111|-222|∅|∅"},
		{"a|?|NA", "STRING: a|∅|NA"},
		{"2020-01-01|1900-01-01", "DATE: 2020-01-01|∅"},
	})
	check(t, types.Column{Type: types.Of(types.String), Odd: "NA"}, commas, []example{{"NO", "STRING"}, {"5", "STRING odd(NA)"}})
}

func TestDates(t *testing.T) {
	const both = "DATE: 2021-06-04|2021-06-25"
	check(t, fresh, commas, []example{
		{"2021-06-04|2021/6/25", both},
		{"04/06/2021|25/06/2021", both},
		{"6/4/21|6/25/21", both},
		{"04.06.2021|25-06-21", both},
		{"4 June 2021|25-JUN-21", both},
		{"Jun 4, 2021|Friday, June 25th, 2021", both},
		{"04JUN2021|2021-Jun-25", both},
		{"04.06.2021", "DATE: 2021-06-04"},
		{"01/01/21|01/01/69", "DATE: 2021-01-01|1969-01-01"},
		{"0001-01-01|9999-12-31|2000-02-29", "DATE: 0001-01-01|9999-12-31|2000-02-29"},
		{"04/06/2021|05/06/2021", "refused: date_order"},
		{"25/06/2021|06/25/2021", "STRING odd(06/25/2021)"},
		{"2021-01-01|2021-01-02|2021-02-29", "STRING odd(2021-02-29)"},
		{"Jan-24|12:30", "STRING"},
		{"2021-06-04|2021-06-04T10:00:00.5", "TIMESTAMP: 2021-06-04 00:00:00|2021-06-04 10:00:00.5"},
		{"6/25/2021 12:05 AM|6/25/2021 1:05:09 pm", "TIMESTAMP: 2021-06-25 00:05:00|2021-06-25 13:05:09"},
		{"2022-03-01T00:30:00+02:00|Mon, 28 Feb 2022 23:00:00 GMT", "TIMESTAMPTZ: 2022-02-28 22:30:00+00|2022-02-28 23:00:00+00"},
		{"2022-03-01 00:30Z|2022-03-01 00:30", "STRING odd(2022-03-01 00:30)"},
		{"2022-03-01 00:30:00.123456000", "TIMESTAMP: 2022-03-01 00:30:00.123456"},
		{"2022-03-01 00:30:00.123456789", "STRING"},
	})
	check(t, fresh, Options{DateOrder: MonthFirst}, []example{{"04/06/2021", "DATE: 2021-04-06"}, {"25/06/2021", "STRING odd(25/06/2021)"}})
	check(t, fresh, Options{Earlier: Settled{Orders: Memory{Proved: [2]string{"/", ""}}}}, []example{{"04/06/2021", "DATE: 2021-06-04"}, {"6/4/21|6/25/21", both}})
	check(t, fresh, with(t, "date_format", "%Y%m%d"), []example{{"20210604|20210625", both}, {"20210604|20210625|7", "BIGINT: 20210604|20210625|7"}})
	check(t, fresh, with(t, "date_format", "%y/%m/%d"), []example{{"21/06/04|21/6/25", both}})
	check(t, fresh, with(t, "date_format", "ddMMyyyy"), []example{{"04062021|25062021", both}})
	check(t, fresh, with(t, "date_format", "%d.%m.%Y %Hh%M"), []example{{"4.6.2021 10h30", "TIMESTAMP: 2021-06-04 10:30:00"}})
}

func TestInferredTypesWiden(t *testing.T) {
	check(t, types.Column{Type: types.Of(types.BigInt)}, commas, []example{
		{"2.6", "DECIMAL(20,1): 2.6"},
		{"00731|5", "STRING odd(00731)"},
		{"40000000000000000001", "STRING odd(40000000000000000001)"},
		{"00731|oops", "STRING odd(00731): 00731|!"},
		{"1|oops|NA|NaN", "BIGINT: 1|!|∅|!"},
		{"+5|1e3", "BIGINT: 5|1000"},
	})
	check(t, types.Column{Type: types.DecimalOf(4, 2)}, commas, []example{
		{"5", "DECIMAL(4,2): 5.00"},
		{"123.456", "DECIMAL(6,3): 123.456"},
		{"1e3", "DECIMAL(6,2): 1000.00"},
		{"NaN", "DOUBLE: NaN"},
		{"0.30000000000000004", "DOUBLE: 0.30000000000000004"},
		{"007|1", "DECIMAL(4,2): !|1.00"},
	})
	check(t, types.Column{Type: types.DecimalOf(30, 2)}, commas, []example{{"0.12345678901|1|NaN", "DECIMAL(30,2): !|1.00|!"}})
	check(t, types.Column{Type: types.Of(types.Double)}, commas, []example{{"1|9007199254740993", "DOUBLE: 1.0|!"}})
	check(t, types.Column{Type: types.Of(types.Date)}, commas, []example{
		{"2021-06-04 10:00", "TIMESTAMP: 2021-06-04 10:00:00"},
		{"2021-06-04 10:00Z|soon", "DATE: !|!"},
		{"04/06/2021", "refused: date_order"},
		{"25/06/2021|06/25/2021", "refused: date_order"},
	})
	check(t, types.Column{Type: types.Of(types.TimestampTZ)}, commas, []example{{"2021-06-04 10:00", "TIMESTAMPTZ: !"}})
	check(t, types.Column{Type: types.Of(types.String)}, commas, []example{{"1|NA", "STRING"}})
}

func TestDeclaredTypesNeverChange(t *testing.T) {
	for typ, test := range map[types.Type]example{
		types.Of(types.SmallInt): {"007|5.0|2.6|11111|32767|32768|-32768", "SMALLINT: 7|5|!|11111|32767|!|-32768"},
		types.DecimalOf(4, 2):    {"1.5|1.234|99.99|100|100.00|100.00", "DECIMAL(4,2): 1.50|!|99.99|!|!|!"},
		types.DecimalOf(2, 2):    {"0.50|0.25|1.25", "DECIMAL(2,2): 0.50|0.25|!"},
		types.Of(types.Double):   {"9007199254740993", "DOUBLE: 9007199254740992.0"},
		types.Of(types.Boolean):  {"1|no|2", "BOOLEAN: true|false|!"},
		types.Of(types.Date):     {"20210604|2021-06-04 00:00|2021-06-04 10:00", "DATE: 2021-06-04|2021-06-04|!"},
	} {
		check(t, types.Column{Type: typ, Declared: true}, commas, []example{test})
	}
	check(t, types.Column{Type: types.Of(types.Int), Declared: true, NotNull: true}, commas, []example{{"1||x|NA", "INT: 1|!|!|!"}})
	check(t, types.Column{Type: types.Of(types.String), Declared: true, NotNull: true}, commas, []example{{"a|", "STRING: a|!"}})
}

var onePage = plan{pageRows: 2048, chunkPages: 1}

func TestAnotherColumnSettlesAmbiguity(t *testing.T) {
	columns := []types.Column{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}}
	result, err := load(columns, semicolons, [][]string{{"1.250"}, {"0,5"}, {"04/06/2021"}, {"06/25/2021"}}, onePage)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := slices.Concat(result.values...), []string{"1250", "0.5", "2021-04-06", "2021-06-25"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if want := (Settled{Marks: Memory{Proved: [2]string{"", ";"}}, Orders: Memory{Proved: [2]string{"", "/"}}}); result.Settled != want {
		t.Errorf("settled %v, want %v", result.Settled, want)
	}
	if want := []string{"a, b: decimal comma", "c, d: dates read as mdy"}; !slices.Equal(result.Notes, want) {
		t.Errorf("notes %q, want %q", result.Notes, want)
	}
}

func TestRefusalNamesTheCell(t *testing.T) {
	cells := [][]string{{"0.5", "1"}, {"0,5", "1"}, {"7", "1.250"}}
	_, err := load([]types.Column{{}, {}, {Name: "v"}}, semicolons, cells, plan{pageRows: 1, chunkPages: 1})
	var refusal *CellError
	if !errors.As(err, &refusal) || !errors.Is(err, fault.BadData) || refusal.Column != 2 || refusal.Row != 1 || refusal.Value != "1.250" {
		t.Errorf("got %#v", err)
	}
}

func TestBadCellsAreExplained(t *testing.T) {
	columns := []types.Column{{Type: types.DecimalOf(9, 2), Declared: true}, {Type: types.Of(types.Timestamp)}}
	result, err := load(columns, commas, [][]string{{"12,5x", "0.125"}, {"2021-06-04 10:00:00.1234567"}}, onePage)
	want := []string{
		`"12,5x" is not a DECIMAL(9,2)`,
		`"0.125" is not a DECIMAL(9,2): it has more digits than the type keeps`,
		`"2021-06-04 10:00:00.1234567" is not a TIMESTAMP: it is finer than a microsecond, and round_timestamps is not set to true`,
	}
	if err != nil || !slices.Equal(result.explained, want) {
		t.Errorf("got %q, %v", result.explained, err)
	}
}

func TestOnlyChunksThatGuessedWrongAreRedone(t *testing.T) {
	fours := slices.Repeat([]string{"4"}, 30_000)
	for name, test := range map[string]struct {
		cells  []string
		redone int
	}{
		"late fraction":  {append(slices.Clone(fours), "2.6"), 14},
		"early fraction": {append([]string{"2.6"}, fours...), 0},
		"more digits":    {slices.Concat([]string{"2.6"}, fours, []string{"123456.7"}), 0},
		"empty at first": {append(make([]string, 4096), fours...), 0},
	} {
		result, err := load([]types.Column{{}}, commas, [][]string{test.cells}, onePage)
		if err != nil || result.redone != test.redone {
			t.Errorf("%s: %d chunks redone, want %d (%v)", name, result.redone, test.redone, err)
		}
	}
}

func TestProperties(t *testing.T) {
	var o Options
	for name, value := range map[string]string{"null_values": "?, none", "decimal_mark": "comma", "date_order": "DMY", "date_format": "%F"} {
		if known, err := o.Set(name, value); !known || err != nil {
			t.Errorf("%s: %v, %v", name, known, err)
		}
	}
	if !slices.Equal(o.NullValues, []string{"?", "none"}) || o.DecimalMark != ',' || o.DateOrder != DayFirst || o.DateFormat == nil {
		t.Errorf("got %+v", o)
	}
	for _, name := range []string{"decimal_mark", "date_order", "date_format", "century_start", "round_timestamps"} {
		if _, err := o.Set(name, "%Q"); !errors.Is(err, fault.Invalid) {
			t.Errorf("%s accepts nonsense: %v", name, err)
		}
	}
	if known, _ := o.Set("delimiter", ";"); known {
		t.Error("delimiter is not a property of values")
	}
}
