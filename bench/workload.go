package main

import (
	"fmt"
	"strconv"
	"strings"
)

// A workload is one question in each engine's language.
type workload struct {
	name    string
	query   string // a folder of the mount, which holds out.csv
	sql     string // for DuckDB and ClickHouse
	polars  string // an expression in which each table is a LazyFrame
	index   string // a statement that tablefs runs first, timed apart
	view    bool   // tablefs saves the SQL as a view and reads that, instead of query
	numbers numbers
	output  output // the zero value is CSV
	// rowByRow says that each row of the table gives a row of the answer or none, whatever its key.
	rowByRow bool
}

// core workloads are those held to twice the peers' speed. An index that the peers lack would flatter tablefs.
func (w workload) core() bool { return w.index == "" && w.output == output{} }

// A condition is a filter in SQL and in Polars.
type condition struct{ sql, polars string }

func isNumber(column, value string) condition {
	return condition{column + "=" + value, fmt.Sprintf("col(%q) == %s", column, value)}
}

func isText(column, value string) condition {
	return condition{column + "=" + sqlString(value), fmt.Sprintf("col(%q) == %q", column, value)}
}

// contains takes text with no character special to LIKE.
func contains(column, part string) condition {
	return condition{column + " like " + sqlString("%"+part+"%"), fmt.Sprintf("col(%q).str.contains(%q, literal=True)", column, part)}
}

func between[T int | string](column string, from, to T) condition {
	return condition{fmt.Sprintf("%s between %v and %v", column, from, to), fmt.Sprintf("col(%q).is_between(%v, %v)", column, from, to)}
}

// betweenTimes takes ISO text, and the Python type that reads it.
func betweenTimes(column, python, from, to string) condition {
	literal := func(text string) string { return fmt.Sprintf("%s.fromisoformat(%q)", python, text) }
	return condition{between(column, sqlString(from), sqlString(to)).sql, between(column, literal(from), literal(to)).polars}
}

func allOf(conditions ...condition) condition {
	all := conditions[0]
	for _, c := range conditions[1:] {
		all = condition{all.sql + " and " + c.sql, all.polars + ", " + c.polars}
	}
	return all
}

// everyRow starts a query on a table. The methods that follow add to it, in the order of SQL's clauses.
func everyRow(table, name string) workload {
	return workload{name: name, query: table + "/query", sql: "select * from " + table, polars: table, rowByRow: true}
}

func (w workload) where(c condition) workload {
	w.query += "/" + strings.ReplaceAll(c.sql, "/", "%2F")
	w.sql += " where " + c.sql
	w.polars += ".filter(" + c.polars + ")"
	return w
}

// withKey finds the rows that have one value in the table's first column.
func (w workload) withKey(column string, r record) workload {
	w.rowByRow = false
	return w.where(isNumber(column, r[column]))
}

func (w workload) selecting(sql, polars string) workload {
	w.query += "/select:" + sql
	w.sql = strings.Replace(w.sql, "*", sql, 1)
	w.polars += polars
	return w
}

func (w workload) columns(names ...string) workload {
	return w.selecting(strings.Join(names, ","), `.select("`+strings.Join(names, `", "`)+`")`)
}

func (w workload) totals(sql, polars string) workload {
	w.rowByRow = false
	return w.selecting(sql, ".select("+polars+")")
}

func (w workload) groupedBy(column, sql, polars string) workload {
	w = w.selecting(column+","+sql, fmt.Sprintf(".group_by(%q).agg(%s)", column, polars))
	w.sql += " group by " + column
	w.rowByRow = false
	return w
}

// top keeps the n rows with the highest values, settling ties by another column.
func (w workload) top(n int, column, tieBreak string) workload {
	w.query += "/order:-" + column + "," + tieBreak + "/limit:" + strconv.Itoa(n)
	w.sql += fmt.Sprintf(" order by %s desc, %s limit %d", column, tieBreak, n)
	w.polars += fmt.Sprintf(".sort(%q, %q, descending=[True, False], nulls_last=True).head(%d)", column, tieBreak, n)
	w.rowByRow = false
	return w
}

func (w workload) comparing(n numbers) workload {
	w.numbers = n
	return w
}
