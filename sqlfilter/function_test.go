package sqlfilter_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

// compute returns the rows of an expression, joined by |.
func compute(b binding.Binder, sql string, batch *vector.Batch) (sqlfilter.Expr, string, error) {
	node, err := syntax.ParseExpr(sql)
	if err != nil {
		return nil, "", err
	}
	b.Text = sql
	expr, err := b.Expr(node)
	if err != nil {
		return nil, "", err
	}
	result, err := new(sqlfilter.Evaluator).Eval(expr, batch)
	if err != nil {
		return nil, "", err
	}
	cells := make([]string, batch.Rows)
	for i := range cells {
		if cells[i] = types.Text(expr.Type(), result.Value(i)); result.IsNull(i) {
			cells[i] = "NULL"
		}
	}
	return expr, strings.Join(cells, "|"), nil
}

func TestFunctionsAgreeWithDuckDB(t *testing.T) {
	table, err := os.ReadFile("testdata/functions.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSuffix(string(table), "\n"), "\n")[1:] {
		cells := strings.Split(line, "\t")
		expr, got, err := compute(binding.Binder{}, cells[0], &vector.Batch{Rows: 1})
		if err != nil {
			t.Errorf("%s: %v", cells[0], err)
			continue
		}
		want := cells[2]
		if value, err := types.Parse(expr.Type(), want); err == nil && !expr.Type().IsExact() {
			want = types.Text(expr.Type(), value)
		}
		if got != want || expr.Type().String() != cells[1] {
			t.Errorf("%s is the %s %q, want the %s %q", cells[0], expr.Type(), got, cells[1], want)
		}
	}
}

func TestFunctionsOverRows(t *testing.T) {
	scope, batch := sample(t)
	b := binding.Binder{Scope: scope}
	for sql, want := range map[string]string{
		"case when qty<>0 then 10%qty else -1 end":                                                            "-1|0|-1",
		"case when id>3 then 1%0 else id end":                                                                 "1|2|3",
		"case when id<3 then weight::int end":                                                                 "9|10|NULL",
		"case when qty=0 then 'z' when 10%qty=0 then city else state end":                                     "z|New York|A-",
		"case id when 1 then ref when 2 then null else id end":                                                "40000000000000000001|NULL|3",
		"id=1 or if(id=3, true, 10%qty=0)":                                                                    "true|true|true",
		"coalesce(qty, 7%(id-1))":                                                                             "0|5|1",
		"coalesce(blank, city, nullif(state, 'A-'))":                                                          "Paris|New York|NULL",
		"qty is not distinct from nullif(id-1, 2)":                                                            "true|false|true",
		"if(qty > 0, ln(qty / 5), sqrt(qty))":                                                                 "0.0|0.0|NULL",
		"parse_number(case id when 1 then '1.234,5' when 2 then '($2.50)' else 'n/a' end)":                    "1234.5|-2.5|NULL",
		"parse_number(case id when 1 then '1.200' when 2 then '1.5' else '7%' end, 'comma')":                  "1200.0|NULL|7.0",
		"parse_date(case id when 1 then '4/6/2021' when 2 then '25/6/2021' else '4/6/2021 10:00' end, 'mdy')": "2021-04-06|NULL|NULL",
		"parse_timestamp(case id when 1 then '3 Mar 2024 7:05 PM' when 2 then '2024-03-03 10:00Z' end)":       "2024-03-03 19:05:00|NULL|NULL",
		"greatest(qty, id)":                                "1|5|3",
		"concat(city, '/', qty)":                           "Paris/0|New York/5|/",
		"city || id":                                       "Paris1|New York2|NULL",
		"substring(city from id for 2)":                    "Pa|ew|NULL",
		"regexp_matches(name, lower(left(state, 1)), 'i')": "true|false|false",
		"(day + interval (qty) month)::date":               "2024-01-15|2024-06-16|NULL",
		"extract(year from day)":                           "2024|2024|2023",
		"round(x, id)":                                     "NaN|8.5|-0.0",
		"coalesce(upper(blank), substr(blank, 1), year(blank)::text, 'n')": "n|n|n",
	} {
		expr, got, err := compute(b, sql, batch)
		if err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", sql, got, err, want)
			continue
		}
		if _, again, err := compute(b, expr.String(), batch); err != nil || again != want {
			t.Errorf("%s, respelled %s: got %s, %v; want %s", sql, expr, again, err, want)
		}
	}
}

func TestFunctionsRefuse(t *testing.T) {
	scope, batch := sample(t)
	for sql, want := range map[string]string{
		"case when id=1 then 1%0 end":            "division by zero",
		"case when active then city else id end": "cast one of them",
		"case when active then 1":                "expected END",
		"substr(id, 1)":                          "substr(text, integer, [integer])",
		"substrng(city, 1)":                      "the nearest is substring",
		"corr(id, qty)":                          "not supported; docs/filters.md lists",
		"cuont(id)":                              "the nearest is count",
		"Arsenal = city":                         "text needs single quotes, as in 'Arsenal'",
		`city = "Arsenal"`:                       `there is no column "Arsenal"; text needs single quotes, as in 'Arsenal'`,
		"parse_number('1,200')":                  "give 'point' or 'comma' as a second argument",
		"parse_date(city, 'ymd')":                "must be 'dmy' or 'mdy'",
		"ln(qty)":                                "0 has no logarithm",
		"log10(-id)":                             "-1 has no logarithm",
		"log2(0)":                                "no logarithm",
		"log(2, qty)":                            "no logarithm",
		"log(id, 8)":                             "the base must be",
		"sqrt(-id)":                              "-1 has no square root",
		"abs(all - id)":                          "is a keyword",
		"at at time zone 'Mars/Olympus'":         "not a time zone",
		"at at time zone city":                   "a zone in single quotes",
		"nullif(id)":                             "too few",
		"repeat(city, 9223372036854775807)":      "over the limit of 32 MiB",
		"lpad(city, 2000000000, 'ab')":           "over the limit of 32 MiB",
		"replace(repeat('a', 9999), 'a', repeat(city, 999))": "over the limit of 32 MiB",
		"lpad(city, 99, '')":                     "padding is empty",
		"regexp_matches(city, '(')":              "missing closing )",
		`regexp_replace(city, 'a', '\1')`:        "a group that the pattern has",
		"day + interval 8000 year":               "overflows",
		"day - interval 9223372036854775807 day": "overflows",
		"day + interval '1.5 months'":            "cannot read",
		"interval 1 day":                         "can only be added",
		"date_part('fortnight', day)":            "not a part",
		"make_date(2023, 2, 29)":                 "there is no day",
		"make_date(10000, 1, 1)":                 "there is no day",
		"strptime('31/02/2024', '%d/%m/%Y')":     "not a time",
		"strftime(day, '%Q')":                    "%Q is not supported",
		"current_date":                           "cannot be used here",
	} {
		if _, _, err := compute(binding.Binder{Scope: scope}, sql, batch); !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", sql, err, want)
		}
	}
}

func TestCastAndRoundAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := fmt.Sprintf("(%d / %d)", rapid.IntRange(-1e7, 1e7).Draw(t, "dividend"), rapid.SampledFrom([]int{7, 200, 1000, 2000, 1e5}).Draw(t, "divisor"))
		sql := fmt.Sprintf("%s::decimal(18,%d) = round(%[1]s, %[2]d)", x, rapid.IntRange(0, 5).Draw(t, "places"))
		if _, got, err := compute(binding.Binder{}, sql, &vector.Batch{Rows: 1}); got != "true" {
			t.Fatalf("%s is %s, %v", sql, got, err)
		}
	})
}

func TestClockDecidesTheDay(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	if err != nil {
		t.Fatal(err)
	}
	for sql, want := range map[string]string{
		"current_date = '2024-03-31'":                "true",
		"parse_timestamptz('1.7.2024 00:00', 'dmy')": "2024-06-30 22:00:00+00",
		"day(now())":            "31",
		"now() >= current_date": "true",
		"strftime(now() + interval 1 day, '%c%z')":                   "2024-04-01 00:30:00+02",
		"strftime(now() + interval 24 hour, '%c%z')":                 "2024-04-01 01:30:00+02",
		"strftime(date_trunc('day', current_timestamp), '%c%z')":     "2024-03-31 00:00:00+01",
		"date_diff('hour', now(), now() + interval 1 day)":           "23",
		"strftime(timestamptz '2024-03-31 02:30:00', '%c%z')":        "2024-03-31 03:30:00+02",
		"strftime(timestamptz '2024-10-27 02:30:00', '%c%z')":        "2024-10-27 02:30:00+01",
		"(timestamptz '2024-06-30 23:30:00+00')::date::text":         "2024-07-01",
		"timestamptz '2024-06-30 22:00:00Z' = '2024-07-01 00:00:00'": "true",
		"hour(timestamp '2024-06-30 23:30:00')":                      "23",
	} {
		clock := &sqlfilter.Clock{Zone: paris, Now: time.Date(2024, 3, 30, 23, 30, 0, 0, time.UTC)}
		if _, got, err := compute(binding.Binder{Clock: clock}, sql, &vector.Batch{Rows: 1}); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", sql, got, err, want)
		}
		if want := strings.Contains(sql, "now") || strings.Contains(sql, "current"); clock.Volatile() != want {
			t.Errorf("%s: volatile is not %v", sql, want)
		}
	}
}

func TestDictionaryChangesNoResult(t *testing.T) {
	entries := vector.Of(text, types.Value{Text: "ab"}, types.Value{Text: "é"}, types.Value{Text: ""})
	plain := vector.Of(text)
	codes := []int64{0, 1, 1, 99, 0, 0, 1, 0}
	for _, code := range codes {
		if code == 99 {
			plain.Append(types.NullValue)
		} else {
			plain.Append(entries.Value(int(code)))
		}
	}
	coded := *plain
	coded.Dictionary, coded.Codes = entries, codes
	b := binding.Binder{Scope: binding.NewScope(types.Schema{{Name: "s", Type: text}})}
	for _, sql := range []string{"upper(s) || lower(s) || ('<' || s)", "length(s)", "lpad('x', 3, s)", "concat(s, '!')"} {
		_, want, wantErr := compute(b, sql, &vector.Batch{Rows: len(codes), Columns: []*vector.Vector{plain}})
		_, got, err := compute(b, sql, &vector.Batch{Rows: len(codes), Columns: []*vector.Vector{&coded}})
		if got != want || err != nil || wantErr != nil {
			t.Errorf("%s: got %s, %v; want %s, %v", sql, got, err, want, wantErr)
		}
	}
}
