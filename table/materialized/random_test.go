package materialized_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/table/statements"
)

type dice struct{ *rand.Rand }

func (d dice) one(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) some(percent int, choices ...string) []string {
	return slices.DeleteFunc(slices.Clone(choices), func(string) bool { return d.IntN(100) >= percent })
}

func (d dice) orNull(format string, args ...any) string {
	if d.IntN(7) == 0 {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func (d dice) rows(table string) string {
	var text strings.Builder
	for range 1 + d.IntN(25) {
		cells := []string{fmt.Sprint(d.IntN(5)), d.orNull("%s", d.one("north", "south")), d.orNull("%d", d.IntN(3))}
		if table == "sales" {
			cells = []string{
				fmt.Sprint(d.IntN(1000)), d.orNull("%d", d.IntN(6)), d.orNull("%s", d.one("Paris", "Oslo", "Porto")),
				d.orNull("2024-01-0%d", 1+d.IntN(4)), d.orNull("%d", d.IntN(9)-1), d.orNull("%d.%02d", d.IntN(20), d.IntN(100)),
			}
		}
		text.WriteString(strings.Join(cells, ",") + "\n")
	}
	return text.String()
}

// shape is a query in parts, so that a near relation of it can be drawn.
type shape struct {
	from                  string
	filters, values, sums []string
	having                string
}

var (
	filters = []string{
		"qty > 2", "qty > 4", "qty between 3 and 5", "qty is not null", "not qty < 3", "city = 'Paris'", "city in ('Paris', 'Oslo')",
		"city like 'P%'", "city is null", "day >= '2024-01-02'", "(qty > 5 or city = 'Oslo')", "qty * 2 > price", "1 = 0",
	}
	values = []string{"city", "day", "qty", "a.shop", "qty % 2", "upper(city)", "price"}
	sums   = []string{
		"count(*)", "count(qty)", "sum(qty)", "sum(price)", "avg(price)", "avg(qty)", "min(price)", "max(city)", "min(day)", "sum(qty * price)",
	}
	unmergeable = []string{"count(distinct city)", "median(price)", "sum(distinct qty)"}
	joins       = []string{
		"sales a join shops s on a.shop = s.shop", "shops s join sales a on s.shop = a.shop",
		"sales a left join shops s on a.shop = s.shop", "sales a right join shops s on a.shop = s.shop",
	}
)

func (d dice) view() shape {
	s := shape{from: "sales a", filters: d.some(6, filters...), values: d.some(50, values...)}
	if d.IntN(3) == 0 {
		s.from, s.values = d.one(joins...), append(s.values, d.some(70, "region", "s.shop")...)
	}
	if d.IntN(4) > 0 {
		s.sums = append(d.some(60, sums...), d.some(10, unmergeable...)...)
		s.having = d.one("", "", "", "count(*) > 1")
	}
	return s
}

func (d dice) near(view shape) shape {
	s := shape{
		from: view.from, filters: append(d.some(90, view.filters...), d.some(5, filters...)...),
		values: append(d.some(65, view.values...), d.some(3, values...)...),
		sums:   slices.Concat(d.some(50, view.sums...), d.some(3, sums...), d.some(4, unmergeable...)),
		having: d.one("", "", view.having, "sum(qty) > 3"),
	}
	if s.from != "sales a" && d.IntN(3) == 0 {
		s.from = d.one(joins...)
	}
	return s
}

func (s shape) sql(ordered bool) string {
	if len(s.values)+len(s.sums) == 0 {
		s.sums = []string{"count(*)"}
	}
	var outputs, positions []string
	for i, output := range slices.Concat(s.values, s.sums) {
		outputs, positions = append(outputs, fmt.Sprintf("%s as c%d", output, i)), append(positions, fmt.Sprint(i+1))
	}
	sql := "select " + strings.Join(outputs, ", ") + " from " + s.from
	if len(s.filters) > 0 {
		sql += " where " + strings.Join(s.filters, " and ")
	}
	if len(s.sums) > 0 && len(s.values) > 0 {
		sql += " group by " + strings.Join(s.values, ", ")
	}
	if len(s.sums) > 0 && s.having != "" {
		sql += " having " + s.having
	}
	if ordered {
		sql += " order by " + strings.Join(positions, ", ") + " limit 7"
	}
	return sql
}

func TestRewritingNeverChangesTheAnswer(t *testing.T) {
	asked, answered := 0, 0
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d, f := dice{rand.New(rand.NewPCG(seed, 6))}, newFixture(t)
			defer func() { f.check(f.Close()) }()
			f.load("shops", d.rows("shops"))
			views, definitions := []shape{d.view(), d.view(), d.view()}, []string{}
			for i, view := range views {
				definitions = append(definitions, view.sql(d.IntN(6) == 0))
				f.run(fmt.Sprintf("create materialized view v%d %s as %s", i, []string{"", "", "with deferred refresh"}[i], definitions[i]))
			}
			for range 8 {
				f.change(d)
				for i, definition := range definitions[:2] {
					f.expectSameRows(fmt.Sprint("select * from v", i), definition)
				}
				for range 8 {
					if asked++; f.compare(d.near(views[d.IntN(3)]).sql(d.IntN(4) == 0)) != "" {
						answered++
					}
				}
			}
			f.run("refresh materialized view v2")
			f.expectSameRows("select * from v2", definitions[2])
			f.check(f.Check(ctx))
		})
	}
	if t.Logf("views answered %d of %d queries", answered, asked); answered < asked/5 {
		t.Error("that is too few for the test to mean much")
	}
}

// change loads or overwrites, mostly refreshes the views, and sometimes loses power on the way.
func (f *fixture) change(d dice) {
	crashes := d.IntN(4) == 0
	if crashes {
		f.process.SetFault(simdisk.KillAt(f.process.Steps() + d.IntN(200)))
	}
	table := d.one("sales", "sales", "sales", "shops")
	err := f.tryLoad(table, d.rows(table), d.IntN(6) == 0)
	if err == nil && d.IntN(5) > 0 {
		err = f.RefreshViews(ctx)
	}
	if err == nil && d.IntN(2) == 0 {
		err = statements.Execute(ctx, f.Store, "refresh materialized view v2")
	}
	if !crashes {
		f.check(err)
		return
	}
	f.process.Kill()
	_ = f.Close() // the process is dead
	if f.open(f.disk.AfterPowerCut(d.Uint64(), 0.5)); d.IntN(2) == 0 {
		f.check(f.RefreshViews(ctx))
	}
}

func (f *fixture) expectSameRows(byName, definition string) {
	f.t.Helper()
	got, _ := f.ask(byName, true)
	want, _ := f.ask(definition, false)
	slices.Sort(got[1:])
	if slices.Sort(want[1:]); !slices.Equal(got, want) {
		f.t.Fatalf("%s gave\n%q\nbut %s gives\n%q", byName, got, definition, want)
	}
}
