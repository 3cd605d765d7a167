//go:build interop

package interop

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// typedColumn is a column of the table `types`. Row i holds values[i], written as JSON, or null after the last.
type typedColumn struct {
	name, declared, inTrino string
	values                  []string
}

const typedRows = 9

// filePerLoad is a flag of publish that keeps even the smallest loads from sharing a file.
const filePerLoad = "--file-size=1KiB"

// longText is longer than the part of a text that statistics keep.
var longText = strings.Repeat("é", 300)

// typedColumns has every type, with the values at which statistics and encodings tend to fail.
var typedColumns = []typedColumn{
	{"is paid", "BOOLEAN", "boolean", []string{`true`, `false`, `true`}},
	{"Small", "SMALLINT", "smallint", []string{`-32768`, `32767`, `0`}},
	{"a,b;{c}(d)=e", "INT", "integer", []string{`-2147483648`, `2147483647`, `0`}},
	// The SQL engine of delta-rs 1.5 overflows when it counts the values of the whole range.
	{"big", "BIGINT", "bigint", []string{`-9223372036854775808`, `9223372036854775806`, `9007199254740993`, `9007199254740992`}},
	{"ratio", "DOUBLE", "double", []string{`"NaN"`, `0.1`, `"inf"`, `"-inf"`, `-0.0`, `0.0`, `1.7976931348623157e308`, `5e-324`}},
	{"price", "DECIMAL(9,2)", "decimal(9,2)", []string{`-9999999.99`, `9999999.99`, `0.10`, `0.00`}},
	{"medium", "DECIMAL(18,4)", "decimal(18,4)", []string{`-99999999999999.9999`, `99999999999999.9999`, `12345678901234.5677`, `0.0001`}},
	{"wide", "DECIMAL(38,10)", "decimal(38,10)", []string{
		`-9999999999999999999999999999.9999999999`, `9999999999999999999999999999.9999999999`, `1234567890123456789.0123456789`, `-0.0000000001`,
	}},
	{"day", "DATE", "date", []string{`"0001-01-01"`, `"9999-12-31"`, `"1582-10-10"`, `"1969-12-31"`, `"2024-02-29"`}},
	{"moment", "TIMESTAMP", "timestamp(6)", []string{
		`"0001-01-01 00:00:00"`, `"9999-12-31 23:59:59.999999"`, `"1969-12-31 23:59:59.999999"`, `"2024-02-29 12:00:00.000001"`,
		`"2024-02-29 12:00:00.123999"`, `"2024-02-29 12:00:00"`, `"1582-10-10 01:02:03.0045"`,
	}},
	{"instant", "TIMESTAMPTZ", "timestamp(3) with time zone", []string{
		`"0001-01-01 00:00:00+00:00"`, `"9999-12-31 23:59:59.999+00:00"`, `"1969-12-31 23:59:59.999001+00:00"`,
		`"2024-02-29 12:00:00.000001+05:30"`, `"2024-02-29 12:00:00.123999+00:00"`, `"2024-02-29 12:00:00+00:00"`,
	}},
	{"words", "STRING", "varchar", []string{
		`""`, `" it's \"quoted\", \\ <&>\n"`, `"😀"`, `"\uffff"`, `"` + longText + `a"`, `"` + longText + `😀"`,
		`"` + strings.Repeat(`\udbff\udfff`, 300) + `"`, `"a\u0000b"`,
	}},
	{"code", "CHAR(3)", "varchar", []string{`"a"`, `"a  "`, `"ééé"`}},
	{"größe und Name", "VARCHAR(5)", "varchar", []string{`"007"`, `"NULL"`, `"abcde"`}},
	{"bytes", "BINARY", "varbinary", []string{`""`, `"\\x00\\xFF"`, `"abc"`}},
	{"list", "ARRAY<BIGINT>", "array(bigint)", []string{`[]`, `[1,null,9007199254740993]`, `[null]`}},
	{"record", `STRUCT<"first name" STRING, tags ARRAY<STRING>>`, `row("first name" varchar, "tags" array(varchar))`, []string{
		`{"first name":"Ann","tags":["a",null]}`, `{"first name":null,"tags":null}`, `{"first name":"","tags":[]}`,
	}},
	{"lookup", "MAP<STRING,DECIMAL(9,2)>", "map(varchar, decimal(9,2))", []string{`{}`, `{"b":1.50,"a":null}`}},
	{"nest", "ARRAY<STRUCT<m MAP<INT,BOOLEAN>>>", `array(row("m" map(integer, boolean)))`, []string{`[{"m":{"1":true}},null,{"m":null}]`, `[]`}},
	{"all null", "INT", "integer", nil},
}

func (c typedColumn) value(row int) string {
	if row < len(c.values) {
		return c.values[row]
	}
	return "null"
}

// loadTypes fills the table `types`. Each row is loaded alone, so that every
// value is the bound of some file; then in pairs, and then with all the others.
// The id of a row, modulo typedRows, is the index of its values. A value that
// contains one of the texts in without is left null.
func (s store) loadTypes(t *testing.T, without ...string) (count int) {
	t.Helper()
	declared := []string{"id INT NOT NULL"}
	for _, column := range typedColumns {
		declared = append(declared, quoteName(column.name)+" "+column.declared)
	}
	s.run(t, "sql", "CREATE TABLE types ("+strings.Join(declared, ", ")+") TBLPROPERTIES ('auto_compact'='false')")
	for _, size := range []int{1, 2, typedRows} {
		for end := count + typedRows; count < end; {
			var lines strings.Builder
			for last := min(count+size, end); count < last; count++ {
				lines.WriteString(typedRow(count, without))
			}
			s.run(t, "load", "types", writeFile(t, filepath.Join(t.TempDir(), fmt.Sprint(count, ".jsonl")), lines.String()))
		}
	}
	return count
}

func typedRow(id int, without []string) string {
	row := fmt.Sprintf(`{"id":%d`, id)
	for _, column := range typedColumns {
		value := column.value(id % typedRows)
		if slices.ContainsFunc(without, func(text string) bool { return strings.Contains(value, text) }) {
			value = "null"
		}
		row += "," + strconv.Quote(column.name) + ":" + value
	}
	return row + "}\n"
}
