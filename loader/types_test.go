package loader_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/loader"
)

// checkLoads loads files of one column, v, in large and in tiny blocks. want is the table's summary, or part of an error.
func checkLoads(t *testing.T, schema types.Schema, properties, name string, files []string, want string) {
	t.Helper()
	for _, options := range []loader.Options{{}, tiny} {
		loaded := (&table{options: options, schema: slices.Clone(schema)}).set(t, properties)
		var err error
		for i := 0; i < len(files) && err == nil; i++ {
			err = loaded.loadBinary(name, []byte(files[i]))
		}
		if got := loaded.summary(t); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %.300s, %v; want %.300s", got, err, want)
		}
	}
}

func TestDeclaredTypes(t *testing.T) {
	ints, nines := types.ArrayOf(types.Of(types.Int)), strings.Repeat("9", 38)
	record := types.StructOf(types.Field{Name: "a", Type: types.Of(types.Date)}, types.Field{Name: "b", Type: ints})
	three := types.Type{Kind: types.Varchar, Length: 3}
	for _, c := range []struct {
		typ                    types.Type
		properties, rows, want string
	}{
		{types.Of(types.SmallInt), "", "32767\n-32768", "SMALLINT: v/32767/-32768"},
		{types.Of(types.SmallInt), "", "1\n2\n32768", `line 4, column "v": "32768" is not a SMALLINT`},
		{types.Of(types.Int), "", "1\n-2147483649", `line 3, column "v": "-2147483649" is not an INT`},
		{types.DecimalOf(38, 0), "", nines + "\n-" + nines, "DECIMAL(38,0): v/" + nines + "/-" + nines},
		{types.DecimalOf(38, 0), "", "1" + nines, "has more digits"},
		{types.Of(types.TimestampTZ), "", "2024-01-01 02:00:00+02", "TIMESTAMPTZ: v/2024-01-01 00:00:00+00"},
		{three, "", "ééé\nNA\n007", "VARCHAR(3): v/ééé/NA/007"},
		{three, "", "a\nb\nNULL", `line 4, column "v": "NULL" has 4 characters, too many for VARCHAR(3)`},
		{types.Type{Kind: types.Char, Length: 2}, "bad_records=ignore", "a\nabc\nab", "CHAR(2): v/a/ab"},
		{types.Of(types.Binary), "", "ab\n\"\"\n" + `\x00\xffz`, `BINARY: v/ab//\x00\xFFz`},
		{types.Of(types.Binary), "", "ab\n" + `\x0`, `line 3, column "v": "\\x0" is not BINARY`},
		{ints, "", "\"[1, 2.0, null]\"\n[]\nnull\nNA", "INT[]: v/[1,2,null]/[]//"},
		{ints, "", "[1]\n[1.5]", `line 3, column "v": "[1.5]" does not fit INT[]`},
		{ints, "", "[1]\n[1", "it is not JSON"},
		{ints, "bad_records=force", "[1]\n{}\n[2]", "INT[]: v/[1]//[2]"},
		{record, "", `"{""b"":[1]}"`, `STRUCT(a DATE, b INT[]): v/{"a":null,"b":[1]}`},
		{record, "", `"{""c"":1}"`, `the type has no field "c"`},
	} {
		schema := types.Schema{{Name: "v", Type: c.typ, Declared: true}}
		checkLoads(t, schema, c.properties, "a.csv", []string{"v\n" + c.rows + "\n"}, c.want)
	}
	checkLoads(t, types.Schema{{Name: "v", Type: ints, Declared: true, NotNull: true}}, "", "a.csv", []string{"v\n[1]\nnull\n"}, "is NOT NULL")
	checkLoads(t, nil, "header=true", "a.csv", []string{"v\n[1]\n[ 2]\n"}, "STRING: v/[1]/[ 2]")
}

// jsonFiles makes a line of each word, and starts a new file at each bar.
func jsonFiles(values string) (files []string) {
	for file := range strings.SplitSeq(values, "|") {
		files = append(files, `{"v":`+strings.Join(strings.Fields(file), "}\n{\"v\":")+"}\n")
	}
	return files
}

func TestJSONShapes(t *testing.T) {
	for _, c := range []struct{ properties, values, want string }{
		{"", `null null null [] [1,null] [-20]`, `BIGINT[]: v////[]/[1,null]/[-20]`},
		{"", `[1] [2] [3] [22.5]`, `DECIMAL(3,1)[]: v/[1.0]/[2.0]/[3.0]/[22.5]`},
		{"", `[1.5e300,0.1]`, `DOUBLE[]: v/[1.5e+300,0.1]`},
		{"", `[18446744073709551615]`, `DECIMAL(20,0)[]: v/[18446744073709551615]`},
		{"", `["007","","\u00e9"]`, `STRING[]: v/["007","","é"]`},
		{"", `{"z":1} {} {"a":[true],"z":2}`, `STRUCT(z BIGINT, a BOOLEAN[]): v/{"z":1,"a":null}/{"z":null,"a":null}/{"z":2,"a":[true]}`},
		{"", `{"a":1} {"A":"x"}`, `STRUCT(a BIGINT, A STRING): v/{"a":1,"A":null}/{"a":null,"A":"x"}`},
		{"", `{} | {"a":1}`, `STRUCT(a BIGINT): v/{"a":null}/{"a":1}`},
		{"", `[] | ["a"]`, `STRING[]: v/[]/["a"]`},
		{"", `{"a":1} | {"b":"x","a":0.5}`, `STRUCT(a DECIMAL(20,1), b STRING): v/{"a":1.0,"b":null}/{"a":0.5,"b":"x"}`},
		{"", `[1] | "[2]" ["3"]`, `BIGINT[]: v/[1]/[2]/[3]`},
		{"", `[1] | [2] ["x"]`, `line 2, column "v": "[\"x\"]" does not fit BIGINT[]`},
		{"", `[1e300] | [9007199254740993]`, "more digits than a DOUBLE keeps"},
		{"bad_records=ignore", `[1] | [2] [0.5,"x"] 7 [3]`, `BIGINT[]: v/[1]/[2]/[3]`},
	} {
		checkLoads(t, nil, c.properties, "a.jsonl", jsonFiles(c.values), c.want)
	}
}

func TestIrregularJSONStaysAsWritten(t *testing.T) {
	for _, values := range []string{
		`[1] [2] [3] ["1"]`, `[1] [2] [3] 4`, `1 2 3 [4]`, `true true [1]`, `[1] [2] {"a":1}`, `[1,[2]]`, `{"a":1} {"a":{}}`, `{"a":1,"a":2}`,
		`[1e300,9007199254740993]`, `[1e9999]`, strings.Repeat("[", 33) + strings.Repeat("]", 33),
	} {
		checkLoads(t, nil, "", "a.jsonl", jsonFiles(values), "STRING: v/"+strings.ReplaceAll(values, " ", "/"))
	}
	checkLoads(t, nil, "", "a.jsonl", jsonFiles(`[1] [2] [3] "[4]"`), "STRING: v/[1]/[2]/[3]/[4]")
}

func TestManyKeysMakeAMap(t *testing.T) {
	for _, keys := range []int{150, 1200} {
		var values []string
		for i := range keys {
			values = append(values, fmt.Sprintf(`{"k%d":%d,"n":null}`, i, i))
		}
		checkLoads(t, nil, "", "a.jsonl", jsonFiles(strings.Join(values, " ")), "MAP(STRING, BIGINT): v/"+strings.Join(values, "/"))
		values = append(values, `{"k":1,"k":2}`)
		checkLoads(t, nil, "", "a.jsonl", jsonFiles(strings.Join(values, " ")), "STRING: v/"+strings.Join(values, "/"))
	}
}
