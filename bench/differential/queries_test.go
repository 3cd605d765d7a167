package differential

import (
	"fmt"
	"slices"
	"strings"
)

const (
	tables = 3
	// mostSources stops further joins in a query that has this many tables.
	mostSources = 4
)

var tableColumns = []struct {
	column
	sqlType string
}{
	{column{"id", integer}, "bigint"}, {column{"n", integer}, "int"}, {column{"price", decimal}, "decimal(9,2)"}, {column{"ratio", double}, "double"},
	{column{"tag", text}, "varchar"}, {column{"note", text}, "varchar"}, {column{"sold", date}, "date"}, {column{"ok", boolean}, "boolean"},
}

// setUp returns statements that fill the tables, each in a few loads. Some tables are empty, and some columns have no nulls.
func (g *generator) setUp() (statements []string) {
	for table := range tables {
		var definitions []string
		nullShares := make([]int, len(tableColumns))
		for i, c := range tableColumns {
			definitions, nullShares[i] = append(definitions, c.name+" "+c.sqlType), pick(g, 0, 0, 15, 50)
		}
		statements = append(statements, fmt.Sprintf("create table t%d (%s)", table, strings.Join(definitions, ", ")))
		for range pick(g, 0, 1, 1, 2, 2, 2, 3, 3) {
			rows := make([]string, 1+g.IntN(16))
			for r := range rows {
				values := make([]string, len(tableColumns))
				for i, c := range tableColumns {
					if values[i] = g.constant(c.kind); g.IntN(100) < nullShares[i] {
						values[i] = "null"
					}
				}
				rows[r] = "(" + strings.Join(values, ", ") + ")"
			}
			statements = append(statements, fmt.Sprintf("insert into t%d values %s", table, strings.Join(rows, ", ")))
		}
	}
	return statements
}

func (g *generator) alias() string {
	g.aliases++
	return fmt.Sprint("r", g.aliases)
}

func (g *generator) someKinds() []kind {
	wanted := make([]kind, 2+g.IntN(3))
	for i := range wanted {
		wanted[i] = pick(g, kinds...)
	}
	return wanted
}

// query returns a whole query, and whether the order of its rows is fixed.
func (g *generator) query() (sql string, ordered bool) {
	wanted := g.someKinds()
	g.aliases = 0
	if sql = g.compound(wanted, 2, true); g.IntN(3) == 0 {
		return sql + g.orderAndLimit(len(wanted)), true
	}
	if g.IntN(8) == 0 {
		sql = fmt.Sprintf("with w as (%s) select a.c0, b.c1 from w a left join w b on a.c0 = b.c0", g.compound(wanted, 1, false))
	}
	return sql, false
}

// orderAndLimit orders by every column, so that a limit has only one right answer.
func (g *generator) orderAndLimit(columns int) string {
	var keys []string
	for _, i := range g.Perm(columns) {
		keys = append(keys, fmt.Sprint(i+1, pick(g, "", "", " desc"), pick(g, "", "", " nulls first")))
	}
	return " order by " + strings.Join(keys, ", ") + pick(g, "", " limit 1", " limit 5", " limit 4 offset 2")
}

func (g *generator) compound(wanted []kind, depth int, outermost bool) string {
	if g.IntN(8) == 0 {
		return g.selection(wanted, depth-1, false) + pick(g, " union ", " union all ") + g.selection(wanted, depth-1, false)
	}
	return g.selection(wanted, depth, outermost)
}

func (g *generator) selection(wanted []kind, depth int, outermost bool) string {
	from, scope := g.from(depth)
	if g.IntN(3) > 0 {
		from += " where " + g.condition(scope, depth)
	}
	items := make([]string, len(wanted))
	grouped := g.IntN(3) == 0
	var keys []string
	for i, k := range wanted {
		switch {
		case grouped && g.IntN(5) < 3:
			items[i] = g.aggregate(k, scope, outermost)
		case grouped:
			items[i], keys = g.expression(k, scope, 1), append(keys, fmt.Sprint(i+1))
		case depth > 0 && g.IntN(12) == 0:
			items[i] = g.subquery(k, scope)
		default:
			items[i] = g.expression(k, scope, 2)
		}
		items[i] += fmt.Sprint(" as c", i)
	}
	if len(keys) > 0 {
		from += " group by " + strings.Join(keys, ", ")
	}
	if grouped && g.IntN(4) == 0 {
		from += " having " + g.aggregate(integer, scope, false) + pick(g, " > 1", " <= 3", " is not null")
	}
	return "select " + pick(g, "", "", "", "", "distinct ") + strings.Join(items, ", ") + " from " + from
}

// aggregate gives inexact results only where nothing will compare them.
func (g *generator) aggregate(k kind, scope []column, inexact bool) string {
	argument := g.expression(k, scope, 1)
	choices := []string{"min(" + argument + ")", "max(" + argument + ")"}
	switch sum := "sum(" + pick(g, "", "distinct ") + argument + ")"; k {
	case integer, double:
		choices = append(choices, sum, sum)
	case decimal:
		// Where a UNION meets DECIMAL(38,1), DuckDB rounds the other side to that scale, and tablefs keeps its digits.
		choices = append(choices, "cast("+sum+" as decimal(18,2))", "cast("+sum+" as decimal(18,2))")
	}
	if counted := g.expression(pick(g, kinds...), scope, 1); k == integer {
		choices = append(choices, "count(*)", "count(*)", "count("+counted+")", "count(distinct "+counted+")")
	}
	if k == double && inexact {
		number := g.expression(pick(g, integer, decimal, double), scope, 1)
		choices = append(choices, "round(avg("+number+") + 1e-7, 5)", "round(stddev("+number+") + 1e-7, 5)", "median("+argument+")")
	}
	return pick(g, choices...)
}

func (g *generator) from(depth int) (sql string, scope []column) {
	sql, scope = g.source(depth)
	for range min(pick(g, 0, 0, 0, 1, 1, 2), max(mostSources-g.aliases, 0)) {
		right, columns := g.source(depth)
		key := pick(g, kinds...)
		on := g.expression(key, scope, g.IntN(2)) + " = " + g.leaf(key, columns)
		if scope = slices.Concat(scope, columns); g.IntN(3) == 0 {
			on += pick(g, " and ", " and ", " or ") + g.expression(boolean, scope, 1)
		}
		if join := pick(g, "join", "join", "left join", "left join", "right join", "full join", "cross join"); join == "cross join" {
			sql += " cross join " + right
		} else {
			sql += fmt.Sprintf(" %s %s on %s", join, right, on)
		}
	}
	return sql, scope
}

func (g *generator) source(depth int) (sql string, scope []column) {
	name := g.alias()
	if depth <= 0 || g.IntN(4) > 0 {
		for _, c := range tableColumns {
			scope = append(scope, column{name + "." + c.name, c.kind})
		}
		return fmt.Sprintf("t%d %s", g.IntN(tables), name), scope
	}
	wanted := g.someKinds()
	for i, k := range wanted {
		scope = append(scope, column{fmt.Sprintf("%s.c%d", name, i), k})
	}
	if sql = g.compound(wanted, depth-1, false); g.IntN(5) == 0 {
		sql += g.orderAndLimit(len(wanted))
	}
	return "(" + sql + ") " + name, scope
}

func (g *generator) condition(scope []column, depth int) string {
	if depth <= 0 || g.IntN(3) > 0 {
		return g.expression(boolean, scope, 1+g.IntN(2))
	}
	k := pick(g, kinds...)
	var test string
	switch from, inner := g.correlated(scope); g.IntN(3) {
	case 0:
		test = pick(g, "exists", "not exists") + " (select 1 from " + from + ")"
	case 1:
		test = g.leaf(k, scope) + pick(g, " in", " not in") + " (select " + g.leaf(k, inner) + " from " + from + ")"
	default:
		test = g.leaf(k, scope) + pick(g, " = ", " < ") + g.subquery(k, scope)
	}
	if g.IntN(2) == 0 {
		return test
	}
	return test + pick(g, " and ", " and ", " or ") + g.condition(scope, depth)
}

func (g *generator) subquery(k kind, outer []column) string {
	from, inner := g.correlated(outer)
	return "(select " + g.aggregate(k, inner, false) + " from " + from + ")"
}

// correlated returns a table and, mostly, a condition that ties it to the outer query.
func (g *generator) correlated(outer []column) (sql string, inner []column) {
	sql, inner = g.source(0)
	sql += " where " + g.expression(boolean, inner, 1)
	for range pick(g, 0, 1, 1, 2) {
		key := pick(g, kinds...)
		sql += " and " + g.leaf(key, inner) + " = " + g.leaf(key, outer)
	}
	return sql, inner
}
