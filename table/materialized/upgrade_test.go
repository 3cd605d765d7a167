package materialized_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"example.com/tablefs/segment"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/table/upkeep"
)

// age makes a view look as if 0.1.0 had computed its rows for a query that has another word in place of one.
func (f *fixture) age(name, word, other string) {
	f.t.Helper()
	stored, err := segment.Open(context.Background(), "/store", segment.Options{FS: f.disk.Start(nil)})
	f.check(err)
	views, err := stored.Materialized()
	f.check(err)
	rows, err := views[name].Snapshot()
	f.check(err)
	record := strings.NewReplacer(`,"meanings":1`, "", word, other).Replace(rows.Properties()["materialized"])
	err = views[name].Apply(ctx, segment.Write{Operation: "alter", Base: rows, Properties: map[string]string{"materialized": record}})
	rows.Close()
	f.check(errors.Join(err, stored.Close()))
}

func (f *fixture) refusal(sql string) string {
	q, err := f.Query(ctx, sql)
	if err == nil {
		q.Close()
	}
	return fmt.Sprint(err)
}

var mending = regexp.MustCompile(`cannot order by (\w+): .*; use (.+) to order the values.* run (DROP .+), and then this with its query corrected: (.+)`)

// mend does what a message says to a view of max(...).
func (f *fixture) mend(message string) {
	f.t.Helper()
	found := mending.FindStringSubmatch(message)
	if found == nil {
		f.t.Fatalf("no advice in %q", message)
	}
	f.run(found[3] + ";" + strings.Replace(found[4], "max("+found[1], "max("+found[2], 1))
}

func TestAViewOfAnotherReleaseIsRebuiltOnce(t *testing.T) {
	const query = "select upper(city) as u, count(*) as n from sales where id > 2 and shop = 2 group by 1"
	for _, appended := range []string{"", more} {
		f := loaded(t)
		old := strings.Replace(query, "upper", "lower", 1)
		f.run("create materialized view now as " + old + "; create materialized view later with deferred refresh as " + old)
		f.age("now", "lower", "upper")
		f.age("later", "lower", "upper")
		f.expectView(query, "")
		want := "OSLO,1"
		if appended != "" {
			f.load("sales", appended)
			want = "OSLO,2"
		}
		f.expectRows("select * from now", want)
		f.check(f.RefreshViews(ctx))
		f.expectView(query, "now")
		f.expectRows("select * from later", "oslo,1")
		f.run("refresh materialized view later")
		f.expectRows("select * from later", want)

		before, err := f.MaterializedView("now")
		f.check(errors.Join(err, f.RefreshViews(ctx)))
		if after, err := f.MaterializedView("now"); err != nil || after.Rows.Version() != before.Rows.Version() {
			t.Errorf("the view was rebuilt again: %v", err)
		}
	}
}

func TestAnUpgradeThatChangesATypeNeedsOnlyARefresh(t *testing.T) {
	f := loaded(t)
	const query = "select max(qty::int) as m from sales"
	f.run("create materialized view now as " + query + "; create materialized view later with deferred refresh as " + query)
	f.age("now", "::int", "::double")
	f.age("later", "::int", "::double")
	f.check(f.RefreshViews(ctx))
	f.expectView("select max(qty::double) as m from sales", "now")
	const advice = "REFRESH MATERIALIZED VIEW later"
	problems, err := upkeep.Problems(f.Store, upkeep.Tolerance{})
	if got := f.refusal("select * from later"); !strings.HasSuffix(got, advice) || err != nil || len(problems) != 1 || !strings.HasSuffix(problems[0], advice) {
		t.Errorf("reading gave %q, and the problems are %q, %v", got, problems, err)
	}
	f.run(advice)
	f.expectRows("select * from later", "6.0")
}

func TestAViewThatCannotBeBoundSaysHowToMendIt(t *testing.T) {
	for name, message := range map[string]func(*fixture) string{
		"read": func(f *fixture) string { return f.refusal("select * from m") },
		"refresh": func(f *fixture) string {
			return fmt.Sprint(statements.Execute(ctx, f.Store, "refresh materialized view m"))
		},
		"follow": func(f *fixture) string { return fmt.Sprint(f.RefreshViews(ctx)) },
		"status": func(f *fixture) string {
			problems, err := upkeep.Problems(f.Store, upkeep.Tolerance{})
			f.check(err)
			return strings.Join(problems, "\n")
		},
	} {
		for cause, after := range map[string]func(*fixture){
			"load": func(f *fixture) {
				f.run("create materialized view m as select max(v) as g from t; insert into t values ('9'), ('10'), ('100')")
			},
			"upgrade": func(f *fixture) {
				f.run("insert into t values ('9'), ('10'), ('100'); create materialized view m as select max(v::text) as g from t")
				f.age("m", "::text", "")
			},
		} {
			t.Run(name+" after "+cause, func(t *testing.T) {
				f := loaded(t)
				f.run("create table t as select 'x' as v")
				after(f)
				f.mend(message(f))
				f.expectRows("select * from m", "100.0")
			})
		}
	}
}

func TestAQueryThatAnUpgradeRefusesIsStillShown(t *testing.T) {
	f := loaded(t)
	f.run("create materialized view m with deferred refresh as select max(city) as g from sales")
	f.age("m", "max", "sum")
	const statement = "CREATE MATERIALIZED VIEW m WITH DEFERRED REFRESH AS select sum(city) as g from sales"
	if got := f.refusal("select * from m"); !strings.HasSuffix(got, statement) {
		t.Errorf("reading gave %q", got)
	}
	if view, err := f.MaterializedView("m"); err != nil || !strings.Contains(view.Statement(), "sum(city)") {
		t.Errorf("its statement is %q, %v", view.Statement(), err)
	}
}
