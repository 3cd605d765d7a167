package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// typedColumn lists its values as CSV cells, which the rows repeat between nulls.
type typedColumn struct {
	name, typ string
	values    []string
}

var everyType = []typedColumn{
	{"flag", "BOOLEAN", []string{"true", "false"}},
	{"small", "SMALLINT", []string{"-32768", "32767", "0"}},
	{"a.b", "INT", []string{"-2147483648", "2147483647"}},
	{`é "x", \y`, "BIGINT", []string{"-9223372036854775808", "9223372036854775807", "9007199254740993"}},
	{"price", "DECIMAL(9,2)", []string{"-9999999.99", "0.10"}},
	{"total", "DECIMAL(18,4)", []string{"99999999999999.9999", "-0.0001"}},
	{"wide", "DECIMAL(38,10)", []string{"-9999999999999999999999999999.9999999999", "1.5000000000", "-1.0000000000"}},
	{"ratio", "DOUBLE", []string{"NaN", "inf", "-inf", "-0.0", "0.1", "1e+300", "5e-324"}},
	{"day", "DATE", []string{"0001-01-01", "9999-12-31", "1969-12-31"}},
	{"moment", "TIMESTAMP", []string{"1969-12-31 23:59:59.999999", "2024-02-29 00:00:00"}},
	{"instant", "TIMESTAMPTZ", []string{"2024-02-29 12:00:00.5+00"}},
	{"note", "STRING", []string{"plain", "a\"b\\c\n\td,\x01", "é😀", "007"}},
	{"code", "CHAR(3)", []string{"abc", "é"}},
	{"word", "VARCHAR(9)", []string{"x", "yy"}},
	{"raw", "BINARY", []string{`\x00\xFF\x22a,`, "abc"}},
	{"list", "ARRAY<ARRAY<DOUBLE>>", []string{"[]", `[[],null,[1.5,null,"NaN"]]`, "[[2.0]]"}},
	{"record", "STRUCT<n INT, tags ARRAY<STRING>, born DATE>", []string{`{"n":1,"tags":["a\"","null",null],"born":"2020-01-02"}`, `{"n":null,"tags":null,"born":null}`}},
	{"pairs", "MAP<INT, STRUCT<d DECIMAL(20,2), b BOOLEAN>>", []string{"{}", `{"2":{"d":1.50,"b":true},"1":null}`}},
}

const typedRows = 20_000

// startWithEveryType mounts a table t of everyType, whose columns create.sql declares.
func startWithEveryType(t *testing.T) *mounttest.Mount {
	quoted := func(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
	declared, rows := "CREATE TABLE t (id BIGINT", []byte("id")
	for _, c := range everyType {
		declared, rows = declared+", "+quoted(c.name)+" "+c.typ, append(rows, ","+quoted(c.name)...)
	}
	for id := range typedRows {
		rows = fmt.Append(rows, "\n", id)
		for _, c := range everyType {
			if rows = append(rows, ','); id%(len(c.values)+1) < len(c.values) {
				rows = append(rows, quoted(c.values[id%(len(c.values)+1)])...)
			}
		}
	}
	home := t.TempDir()
	for name, content := range map[string]string{"create.sql": declared + ");\n", "a.csv": string(rows) + "\n"} {
		if err := os.WriteFile(filepath.Join(home, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	m := mounttest.Start(t, home)
	m.Run("trap 'cat mnt/_errors.log' ERR; cat create.sql > mnt/_sql; cp a.csv mnt/t/incoming/")
	return m
}

func TestOtherProgramsReadTheSameValuesFromEveryFormat(t *testing.T) {
	python := mounttest.DataPython(t)
	script, err := filepath.Abs("testdata/compare_results.py")
	if err != nil {
		t.Fatal(err)
	}
	m := startWithEveryType(t)
	for steps, rows := range map[string]int{"": typedRows, "id.ge.2040/limit:30": 30, "id.lt.0": 0} {
		m.Expect(python+" "+script+" mnt/t/query/"+steps, fmt.Sprintln(rows))
	}
}

func TestResultsLoadBackAsTheSameTable(t *testing.T) {
	m := startWithEveryType(t)
	for table, script := range map[string]string{
		"declared_jsonl":   "sed 's/TABLE t/TABLE declared_jsonl/' create.sql > mnt/_sql; cp mnt/t/query/out.jsonl",
		"declared_parquet": "sed 's/TABLE t/TABLE declared_parquet/' create.sql > mnt/_sql; cp mnt/t/query/out.parquet",
		"new_parquet":      "mkdir mnt/new_parquet; cp mnt/t/query/out.parquet",
	} {
		t.Run(table, func(t *testing.T) {
			output, err := m.Try("set -e; trap 'tail -1 mnt/_errors.log' ERR; " + script + " mnt/" + table + "/incoming/; cmp mnt/{t," + table + "}/query/out.jsonl")
			if err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
}

func TestEveryFormatIsASnapshotOfTrueSize(t *testing.T) {
	m := mounttest.Start(t, t.TempDir())
	m.Run("mkdir mnt/t; (echo n; seq 300000) > a.csv; cp a.csv mnt/t/incoming/")
	m.Expect("ls mnt/t/query", "explain.txt\nout.csv\n")
	for _, name := range []string{"out.jsonl", "out.parquet"} {
		m.Run(`f=t/query/` + name + `; ` + mounttest.Binary(t) + ` cat store $f > whole
			test $(stat -c %s mnt/$f) = $(stat -c %s whole)
			cmp <(tail -c 70001 mnt/$f) <(tail -c 70001 whole)
			exec 3< mnt/$f; printf 'n\n0\n' > mnt/t/incoming/` + name + `.csv
			cmp - whole <&3
			if cmp -s mnt/$f whole; then exit 1; fi`)
	}
}

func TestOnlyReadersGetTheOtherFormats(t *testing.T) {
	m := startWithSecret(t, sharingFlags...)
	m.Expect(as(readerUser, "head -1 mnt/t/query/out.jsonl; tail -c 4 mnt/t/query/out.parquet"), `{"id":1,"word":"secret"}`+"\nPAR1")
	for _, user := range []string{writerUser, stranger} {
		expectDenied(t, m, user, "cat mnt/t/query/out.jsonl", "cat mnt/t/query/out.parquet", "stat mnt/t/query/id=1/out.parquet")
	}
}
