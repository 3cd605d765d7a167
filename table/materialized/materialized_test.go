package materialized_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/table/upkeep"
)

func loaded(t *testing.T) *fixture {
	f := newFixture(t)
	t.Cleanup(func() { f.check(f.Close()) })
	f.load("sales", "1,1,Paris,2024-01-01,2,1.50\n2,1,Paris,2024-01-02,4,2.00\n3,2,Oslo,2024-01-02,6,\n4,9,,2024-01-03,,3.25\n")
	f.load("shops", "1,south,10\n2,north,20\n")
	return f
}

const more = "5,2,Oslo,2024-01-03,1,1.00\n"

func TestWhichQueriesAViewAnswers(t *testing.T) {
	for view, queries := range map[string]map[string]bool{
		"select city, day, sum(qty), avg(price), min(qty), count(*) from sales where qty > 1 group by city, day having count(*) > 5": {
			"select day, city, sum(qty) from sales where qty >= 2 group by day, city":                    true,
			"select city, avg(price), count(price), min(qty) + 1 from sales where qty > 1 group by city": true,
			"select count(*), sum(qty) from sales where qty > 1 and city = 'Rome'":                       true,
			"select upper(city), count(distinct day), max(day) from sales where qty > 1 group by 1":      true,
			"select * from (select city, count(*) n from sales where qty > 1 group by city) where n > 1": true,
			"select city, sum(qty) from sales group by city":                                             false,
			"select city, sum(qty) from sales where qty > 2 group by city":                               false,
			"select city, max(qty) from sales where qty > 1 group by city":                               false,
			"select city, day from sales where qty > 1":                                                  false,
		},
		"select id, qty, qty * price as total from sales where city in ('Paris', 'Oslo') and qty < 7": {
			"select qty * price + 1 from sales where city in ('Oslo', 'Paris') and qty < 5":  true,
			"select sum(qty) from sales where (city = 'Paris' or city = 'Oslo') and qty = 2": true,
			"select id from sales where city = 'Paris' and qty < 5":                          false,
			"select price from sales where city in ('Paris', 'Oslo') and qty < 5":            false,
		},
		"select region, a.shop, sum(qty) from sales a join shops s on a.shop = s.shop group by 1, 2": {
			"select s.shop, sum(qty) from shops s, sales a where s.shop = a.shop group by 1":       true,
			"select region, sum(qty) from sales a left join shops s on a.shop = s.shop group by 1": false,
			"select region, sum(qty) from sales a join shops s on a.id = s.shop group by 1":        false,
		},
		"select region, count(*) from sales a left join shops s on a.shop = s.shop group by 1": {
			"select count(*) from sales a left join shops s on a.shop = s.shop where region is null": true,
			"select count(*) from sales a join shops s on a.shop = s.shop":                           false,
		},
		"select a.id, b.qty from sales a, sales b where a.id < b.id": {
			"select b.id, a.qty from sales a, sales b where b.id < a.id": true,
			"select b.id, a.qty from sales a, sales b where a.id < b.id": false,
		},
		"select city, median(qty) from sales group by city": {
			"select median(qty) from sales where city > 'P' group by city": true,
			"select median(qty) from sales":                                false,
		},
	} {
		f := loaded(t)
		f.run("create materialized view v as " + view)
		for range 2 {
			for sql, answers := range queries {
				f.expectView(sql, map[bool]string{true: "v"}[answers])
			}
			f.expectSameRows("select * from v", view)
			f.load("sales", more)
			f.check(f.RefreshViews(ctx))
		}
	}
}

func TestAnyQueryCanBeStored(t *testing.T) {
	for _, sql := range []string{
		"select 1 as one",
		"select 1 as one, null as nothing from sales",
		"select * from sales where city is not null",
		"select _load, _file, id from sales",
		"select distinct city from sales order by city desc",
		"select id, qty from sales order by qty desc, id limit 2",
		"select id from sales order by price, id",
		"select avg(day), avg(qty / 2), stddev(qty), avg(distinct qty), count(*) filter (where qty > 2) from sales",
		"select shop from sales union select shop from shops",
		"select id from sales where shop in (select shop from shops) and qty >= (select min(qty) from sales)",
		"with c as (select city, count(*) n from sales group by city) select n, count(*) from c group by n",
		"select region, count(id) from shops s full join sales a on a.shop = s.shop group by region having count(id) > 1",
	} {
		f := loaded(t)
		f.run("create materialized view d with deferred refresh as " + sql)
		for range 2 {
			f.expectView(sql, "d")
			f.expectSameRows("select * from d", sql)
			f.load("sales", more)
			f.run("refresh materialized view d")
		}
	}
}

func TestNestedColumns(t *testing.T) {
	f := loaded(t)
	f.run(`create table n (s STRUCT<a INT, b STRING>, l ARRAY<INT>);
		insert into n values ('{"a":1,"b":"x"}', '[1,2]'), ('{"a":2,"b":"x"}', null);
		create materialized view whole as select s, l from n;
		create materialized view parts as select s.b, sum(s.a) from n group by 1;
		insert into n values ('{"a":4,"b":"y"}', '[]')`)
	f.check(f.RefreshViews(ctx))
	f.expectView("select l, s from n", "whole")
	f.expectView("select sum(s.a) from n", "parts")
	f.expectView("select max(s.b), max(s.a) from n", "")
	f.expectRows("select s.a from whole", "1", "2", "4")
}

func TestAViewFollowsAWidenedTable(t *testing.T) {
	f := loaded(t)
	notes, err := f.CreateTable(context.Background(), "notes")
	f.check(err)
	for i, file := range []string{"n\n1\n", "n\n1.5\n"} {
		_, err := notes.Load(ctx, fmt.Sprint(i, ".csv"), strings.NewReader(file), engine.LoadOptions{})
		f.check(err)
		f.run("create materialized view if not exists v as select sum(n), max(n) from notes")
		f.check(f.RefreshViews(ctx))
		f.expectView("select max(n) from notes", "v")
	}
	f.expectRows("select * from v", "2.5,1.5")
}

func TestTheSmallestViewAnswersAPath(t *testing.T) {
	f := loaded(t)
	f.run(`create materialized view fine as select city, day, sum(qty) from sales group by city, day;
		create materialized view small as select city, sum(qty) from sales group by city`)
	sales, err := f.Table("sales")
	f.check(err)
	q, err := sales.Query(ctx, "city=Paris", "select:city,sum(qty) as n")
	f.check(err)
	defer q.Close()
	if rows, view := f.read(q); view != "small" || !slices.Equal(rows[1:], []string{"Paris,6"}) {
		t.Errorf("%q gave %q", view, rows)
	}
}

func TestAStaleViewIsNeverUsed(t *testing.T) {
	f := loaded(t)
	const total = "select sum(qty) from sales"
	f.run("create materialized view now as " + total + "; create materialized view later with deferred refresh as " + total)
	f.load("sales", more)
	f.expectView(total, "")
	f.expectRows("select * from now", "13")
	f.expectRows("select * from later", "12")
	f.check(f.RefreshViews(ctx))
	f.expectView(total, "now")
	f.expectRows("select * from later, now", "12,13")
	f.run("refresh materialized view later; drop materialized view now; drop materialized view if exists now")
	f.expectView(total, "later")

	f.run("create materialized view counted as select count(*) from sales")

	// Another table of the same name, at the same version. Only package segment renames a table under its view.
	stored, err := segment.Open(t.Context(), "/store", segment.Options{FS: f.disk.Start(nil)})
	f.check(err)
	f.check(errors.Join(stored.Catalog.Rename(t.Context(), "sales", "old"), stored.Close()))
	if problems, err := upkeep.Problems(f.Store, upkeep.Tolerance{}); err != nil || len(problems) != 1 || !strings.Contains(problems[0], `broken: materialized view "counted"`) {
		t.Errorf("the problems are %q, %v", problems, err)
	}
	f.expectRows("select * from later", "13")
	f.run(strings.Split(tables, ";")[0])
	f.load("sales", more)
	f.load("sales", more)
	f.expectView(total, "")
	f.run("refresh materialized view later")
	f.expectRows("select * from later", "2")
}

func TestRefreshIsIncrementalWhereItCanBe(t *testing.T) {
	f := loaded(t)
	want := map[string][]string{
		"select id from sales where qty > 0":                           {"append", "rebuild"},
		"select city, avg(qty) from sales group by city":               {"merge", "rebuild"},
		"select count(*) from sales a join shops s on a.shop = s.shop": {"merge", "rebuild"},
		"select count(distinct city) from sales":                       {"rebuild", "rebuild"},
		"select id from shops s left join sales a on a.shop = s.shop":  {"rebuild", "rebuild"},
		"select count(*) from sales a join sales b on a.shop = b.shop": {"rebuild", "rebuild"},
	}
	stored, err := segment.Open(t.Context(), "/store", segment.Options{FS: f.disk.Start(nil)})
	f.check(err)
	defer func() { f.check(stored.Close()) }()
	for sql, operations := range want {
		f.run("create materialized view v as " + sql)
		for _, overwrite := range []bool{false, true} {
			f.check(f.tryLoad("sales", more, overwrite))
			f.check(f.RefreshViews(ctx))
			f.check(f.RefreshViews(ctx))
			f.expectView(sql, "v")
		}
		views, err := stored.Materialized()
		f.check(err)
		history, err := history.Changes(views["v"], 0)
		if f.check(err); len(history) != 3 || history[1].Operation != operations[0] || history[2].Operation != operations[1] {
			t.Errorf("%s: the history is %v, want %v", sql, history, operations)
		}
		f.run("drop materialized view v")
	}
}

func TestAViewThatFailsStopsNothingElse(t *testing.T) {
	f := loaded(t)
	f.run(`create materialized view bad as select qty * 1000000 from sales; create materialized view good as select max(qty) from sales`)
	f.load("sales", "6,1,Paris,2024-01-01,2000000,1\n")
	if err := f.RefreshViews(ctx); err == nil || !strings.Contains(err.Error(), `"bad"`) {
		t.Errorf("the refresh gave %v", err)
	}
	f.expectView("select max(qty) from sales", "good")
}

func TestRefusals(t *testing.T) {
	f := loaded(t)
	f.run("create materialized view v as select city from sales; create materialized view if not exists v as select 1")
	for statement, want := range map[string]string{
		"create materialized view w as select id from sales where day < current_date": "current date",
		"create materialized view w as select * from v":                               "reads only tables",
		"create materialized view w as select qty * 2000000000 from sales":            "cannot compute",
		"create materialized view v as select 1":                                      "already exists",
		"create materialized view sales as select 1":                                  "already exists",
		"create table v (a int)":                                                      "already exists",
		"create view v as select 1":                                                   "already exists",
		"insert into v values ('x')":                                                  "it is a view",
		"insert into _v values ('x')":                                                 "no table",
		"alter table v set tblproperties ('header'='false')":                          "materialized view",
		"drop materialized view sales":                                                "no materialized view",
		"refresh materialized view w":                                                 "no materialized view",
	} {
		if err := statements.Execute(ctx, f.Store, statement); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", statement, err, want)
		}
	}
	if names, err := f.Tables(); err != nil || !slices.Equal(names, []string{"sales", "shops"}) {
		t.Errorf("the tables are %q, %v", names, err)
	}
	if err := statements.RenameTable(ctx, f.Store, "_v", "stolen"); !errors.Is(err, fault.NotFound) {
		t.Errorf("renaming the view's table gave %v", err)
	}
}

func TestFollowingSeesAnotherProcess(t *testing.T) {
	f := loaded(t)
	follower := &fixture{t: t}
	follower.open(f.disk)
	following, stop := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		follower.FollowViews(following)
	}()
	defer func() {
		stop()
		<-done
		f.check(follower.Close())
	}()
	f.run("create materialized view v as select sum(qty) from sales")
	f.load("sales", more)
	for tries := 0; f.compare("select sum(qty) from sales") != "v"; tries++ {
		if time.Sleep(10 * time.Millisecond); tries > 6000 {
			t.Fatal("the view never caught up")
		}
	}
}
