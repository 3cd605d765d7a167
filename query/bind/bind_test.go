package bind_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/query"
	"example.com/tablefs/query/bind"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/sqlfilter/syntax"
)

type views map[string]string

var catalog = views{
	"a":     "select * from (values (1,10,'x'),(2,20,'y'),(2,null,'y'),(3,30,null),(null,40,'z')) v(k,n,s)",
	"b":     "select * from (values (1,5),(1,15),(2,null),(4,25),(null,35)) v(k,m)",
	"c":     "select * from (values (1,1.5),(3,2.5),(5,3.5)) v(k,d) -- a comment\n;",
	"years": `select 1 as "2016", 2 as "unit-price"`,
	"ping":  "select * from pong",
	"pong":  "select * from ping",
}

func (views) Table(name string) (relation.Relation, error) {
	return nil, fault.Invalid.Errorf("there is no table %s", name)
}

func (v views) View(name string) (*syntax.Query, bool, error) {
	if v[name] == "" {
		return nil, false, nil
	}
	q, err := syntax.ParseQuery(v[name])
	return q, true, err
}

func planOf(sql string, steps ...string) (*plan.Query, error) {
	parsed, err := syntax.ParseQuery(sql)
	if err != nil {
		return nil, err
	}
	q, err := bind.Select(parsed, catalog)
	if err != nil {
		return nil, err
	}
	path := bind.Over(q)
	for _, text := range steps {
		step, err := syntax.ParseStep(text)
		if err != nil {
			return nil, err
		}
		if path, err = bind.Step(path, step); err != nil {
			return nil, err
		}
	}
	return path.Query(), nil
}

// answer has a semicolon between rows, and a dash for null.
func answer(t *testing.T, sql string, steps ...string) (string, error) {
	q, err := planOf(sql, steps...)
	if err != nil {
		return "", err
	}
	var rows []string
	err = query.New(q, query.Options{Budget: memory.NewBudget(64 << 20)}).Batches(t.Context(), func(b *vector.Batch) error {
		for row := range b.Rows {
			var cells []string
			for _, v := range b.Columns {
				if v.IsNull(row) {
					cells = append(cells, "-")
				} else {
					cells = append(cells, types.Text(v.Type, v.Value(row)))
				}
			}
			rows = append(rows, strings.Join(cells, " "))
		}
		return nil
	})
	return strings.Join(rows, "; "), err
}

// The answers in the file are DuckDB's.
func TestAnswers(t *testing.T) {
	text, err := os.ReadFile("testdata/answers.txt")
	if err != nil {
		t.Fatal(err)
	}
	for pair := range slices.Chunk(strings.Split(strings.TrimSpace(string(text)), "\n"), 2) {
		want := strings.TrimSpace(strings.TrimPrefix(pair[1], "->"))
		if got, err := answer(t, pair[0]); got != want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", pair[0], got, err, want)
		}
	}
}

func TestSteps(t *testing.T) {
	for path, want := range map[string]string{
		"order:-s,n/select:s,n":                                               "z 40; y 20; y -; x 10; - 30",
		"order:n desc nulls first/limit:2/select:n":                           "-; 40",
		"limit:3/order:-2/select:n":                                           "20; 10; -",
		"select:distinct -k/order:1":                                          "-3; -2; -1; -",
		`select:k as "all-time",n as case/select:sum(all-time),max(case - 1)`: "8 39",
		"select:distinct s/order:s":                                           "x; y; z; -",
		"select:s,sum(n) as total/total>15/order:-total":                      "z 40; - 30; y 20",
		"select:k,count(*)/count(*)>1":                                        "2 2",
		"select:k,sum(n)/order:-sum(n)/limit:1":                               "- 40",
		"select:k,sum(n)/select:sum(n)*2/limit:1":                             "20",
		"select:k*2 as j,n/select:j,j+count(n) as c/order:c":                  "2 3; 4 5; 6 7; - -",
		"select:k,count(*) as c/select:c,count(*)/order:c":                    "1 3; 2 1",
		"k>9/select:count(*),max(n),1":                                        "0 - 1",
		"offset:1/limit:3/offset:1/k>2/select:k":                              "3",
	} {
		if got, err := answer(t, "select * from a", strings.Split(path, "/")...); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", path, got, err, want)
		}
	}
}

func TestNames(t *testing.T) {
	q, err := planOf("select A.K, (s), count(*), SUM( n+1 ), count(distinct n), 1 one, 'x' from a group by all")
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"k", "s", "count_star()", "sum((n + 1))", "count(DISTINCT n)", "one", "'x'"}
	if got := bind.Over(q).Schema().Names(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyThePresentTimeIsVolatile(t *testing.T) {
	for _, c := range []struct {
		sql, step string
		want      bool
	}{{"select 1", "limit:1", false}, {"select now()", "limit:1", true}, {"select 1", "select:current_date", true}} {
		if q, err := planOf(c.sql, c.step, "limit:1"); err != nil || q.Volatile != c.want {
			t.Errorf("%v: got %v, %v", c, q, err)
		}
	}
}

func doubling(body string) string {
	sql := "with t0 as (select 1 as x)"
	for i := range 40 {
		sql += fmt.Sprintf(", t%d as ("+body+")", i+1, i)
	}
	return sql + " select * from t40"
}

func TestRefusals(t *testing.T) {
	for sql, want := range map[string]string{
		"select k from a, b":        "write a.k or b.k",
		"select a.m from a":         `there is no column "m"`,
		"select k + 1 month from a": "INTERVAL 1 month, or AS month",
		`select sum(all - k) from (select k, n as "All" from a)`: `write "All" for the column`,
		"select * from a, a":                                      "names a twice",
		"select n, count(*) from a group by k":                    "add it to GROUP BY",
		"select k from a where sum(n) > 1":                        "cannot be used in WHERE",
		"select sum(sum(n)) from a":                               "argument of another",
		"select sum(*) from a":                                    "takes one",
		"select k from a order by 2":                              "from 1 to 1",
		"select distinct k from a order by n":                     "only what is selected",
		"select k from a union select k, m from b":                "1 and 2 columns",
		"select (select k, m from b)":                             "has 2 columns",
		"select (select k from b)":                                "more than one",
		"select * from a t(p, q, r, s)":                           "4 names",
		"select * from ping":                                      "ping uses pong uses ping",
		"select sum(n) over () from a":                            "window functions",
		"with recursive t as (select 1) select 1":                 "RECURSIVE",
		"select * from a, lateral (select k) t":                   "LATERAL",
		"select * from 'data.csv'":                                "by its path",
		"select * from read_csv('data.csv')":                      "table functions",
		"select * from a natural join b":                          "natural JOIN",
		"select k from a group by rollup (k)":                     "ROLLUP",
		"select 1 where 1 = any (select 1)":                       "any (SELECT",
		"select 1; select 2":                                      "one query",
		"select (select sum(a.n)) from a":                         "outer query",
		"select (select m from b where b.k = a.k limit 1) from a": "correlated",
		"select exists (select 1 from b where exists (select 1 from c where d = n)) from a": "correlated",
		"select * from a/select:n+count(*)":                                                 "a column of its own",
		"select * from a/sum(n)>1":                                                          "in a select: step",
		"select * from a/select:count(*)/select:_load":                                      "no column",
		"select * from a/order:-k+n":                                                        "-(k+n)",
		"select * from years/select:sum(2016)":                                              "a value or a column",
		"select * from years/order:2016":                                                    "a value or a column",

		doubling("select * from t%[2]d union all select * from t%[2]d"):              "over 2000 tables",
		strings.Repeat("select * from (", 65) + "select 1" + strings.Repeat(")", 65): "nested",
		"select * from " + strings.Repeat("(", 100_000):                              "nested",
	} {
		parts := strings.Split(sql, "/")
		if _, err := answer(t, parts[0], parts[1:]...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s: got %.300v, want an error with %q", sql, err, want)
		}
	}
}

func FuzzSelect(f *testing.F) {
	text, err := os.ReadFile("testdata/answers.txt")
	if err != nil {
		f.Fatal(err)
	}
	for pair := range slices.Chunk(strings.Split(string(text), "\n"), 2) {
		f.Add(pair[0], "select:k,count(*)")
	}
	f.Fuzz(func(t *testing.T, sql, step string) {
		if _, err := planOf(sql, step); errors.Is(err, fault.Internal) {
			t.Fatal(err)
		}
	})
}
