// Package querytest makes seeded random filters, and says in the plainest way what they mean.
package querytest

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter/syntax"
)

// truth is SQL's three-valued logic, ordered so that AND is min and OR is max.
type truth int

const (
	no truth = iota
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

type row = []types.Value

// Condition is some SQL and what it means for one row.
type Condition struct {
	SQL   string
	holds func(row) truth
}

// Keep returns the rows for which the condition is true.
func (c Condition) Keep(rows [][]types.Value) [][]types.Value {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return c.holds(r) != yes })
}

// Conditions makes random filters over a model table.
type Conditions struct {
	*rand.Rand
	Schema types.Schema
	Rows   [][]types.Value
}

// Any returns a filter with up to depth levels of AND, OR and NOT.
func (g Conditions) Any(depth int) Condition {
	if depth == 0 || g.IntN(3) == 0 {
		return g.leaf(g.IntN(len(g.Schema)))
	}
	a, b := g.Any(depth-1), g.Any(depth-1)
	switch g.IntN(5) {
	case 0:
		return Condition{"not (" + a.SQL + ")", func(r row) truth { return yes - a.holds(r) }}
	case 1, 2:
		return or(a, b)
	}
	return and(a, b)
}

func or(a, b Condition) Condition {
	return Condition{"(" + a.SQL + ") or (" + b.SQL + ")", func(r row) truth { return max(a.holds(r), b.holds(r)) }}
}

func and(a, b Condition) Condition {
	return Condition{"(" + a.SQL + ") and (" + b.SQL + ")", func(r row) truth { return min(a.holds(r), b.holds(r)) }}
}

// Lookup fixes all but the last of some columns to the values of one row, in any
// order, and adds any test of the last: the form that an index over them serves.
func (g Conditions) Lookup(columns []int) Condition {
	one := Conditions{g.Rand, g.Schema, [][]types.Value{g.Rows[g.IntN(len(g.Rows))]}}
	c := []Conditions{g, one}[g.IntN(2)].leaf(columns[len(columns)-1])
	for _, i := range columns[:len(columns)-1] {
		fixed := one.equal(i)
		if g.IntN(4) == 0 {
			fixed = or(fixed, g.equal(i))
		}
		if g.IntN(2) == 0 {
			c, fixed = fixed, c
		}
		c = and(fixed, c)
	}
	return c
}

// equal matches the value, null or not, that some row has in a column.
func (g Conditions) equal(i int) Condition {
	name, v := g.Schema[i].Name, g.Rows[g.IntN(len(g.Rows))][i]
	if v.Null {
		return isNull(name, i)
	}
	c := constantOf(g.Schema[i].Type, v, "")
	return onValue(i, name+" = "+c.sql, func(v types.Value) bool { return c.compare(v) == 0 })
}

func isNull(name string, i int) Condition {
	return Condition{name + " is null", func(r row) truth { return truthOf(r[i].Null) }}
}

func onValue(i int, sql string, holds func(types.Value) bool) Condition {
	return Condition{sql, func(r row) truth {
		if r[i].Null {
			return unknown
		}
		return truthOf(holds(r[i]))
	}}
}

func (g Conditions) leaf(i int) Condition {
	name, t := g.Schema[i].Name, g.Schema[i].Type
	a, b := g.constant(i), g.constant(i)
	switch choice := g.IntN(8); {
	case choice == 0:
		return isNull(name, i)
	case choice == 1:
		return onValue(i, name+" between "+a.sql+" and "+b.sql, func(v types.Value) bool { return a.compare(v) >= 0 && b.compare(v) <= 0 })
	case choice == 2:
		list, texts := []constant{a}, []string{a.sql}
		for range g.IntN(20) {
			list = append(list, g.constant(i))
			texts = append(texts, list[len(list)-1].sql)
		}
		return onValue(i, name+" in ("+strings.Join(texts, ", ")+")", func(v types.Value) bool {
			return slices.ContainsFunc(list, func(c constant) bool { return c.compare(v) == 0 })
		})
	case choice <= 4 && t.IsText():
		pattern := []string{"%late%", "a%", "%b", "_", "%ab%a%", "prefixprefix%", "%é_%", "ab"}[g.IntN(8)]
		if value := []rune(g.Rows[g.IntN(len(g.Rows))][i].Text); g.IntN(2) == 0 {
			pattern = "%" + string(value[max(len(value)-6, 0):]) + "%"
		}
		expression := regexp.MustCompile("(?s)^" + strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern)) + "$")
		return onValue(i, name+" like "+syntax.QuoteString(pattern), func(v types.Value) bool { return expression.MatchString(v.Text) })
	case choice == 3 && t.IsExact() && t.Digits() < 10:
		return onValue(i, name+" * 2.0 - "+name+" > "+a.sql, func(v types.Value) bool { return a.compare(v) > 0 })
	}
	op := max(g.IntN(8)-2, 0)
	return onValue(i, name+" "+[]string{"=", "<>", "<", "<=", ">", ">="}[op]+" "+a.sql, func(v types.Value) bool {
		order := a.compare(v)
		return []bool{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0}[op]
	})
}

// constant is a literal, and how a column's value compares with it.
type constant struct {
	sql     string
	compare func(types.Value) int
}

// constant picks a value of the column, or for exact numbers one of a finer scale beside it.
func (g Conditions) constant(column int) constant {
	t, v := g.Schema[column].Type, g.Rows[g.IntN(len(g.Rows))][column]
	v.Null = false
	finer := ""
	if t.IsExact() && g.IntN(3) == 0 {
		finer = []string{".5", "1"}[min(t.Scale, 1)]
	}
	return constantOf(t, v, finer)
}

func constantOf(t types.Type, v types.Value, finer string) constant {
	text := types.Text(t, v) + finer
	switch {
	case t.IsText():
		return constant{syntax.QuoteString(text), func(x types.Value) int { return strings.Compare(x.Text, text) }}
	case t.Kind == types.Double:
		return constant{fmt.Sprintf("cast('%s' as double)", text), func(x types.Value) int { return compareFloats(x.Float(), v.Float()) }}
	case !t.IsExact():
		return constant{fmt.Sprintf("cast('%s' as %s)", text, t), func(x types.Value) int { return cmp.Compare(x.Int, v.Int) }}
	}
	exact, _ := new(big.Rat).SetString(text)
	return constant{text, func(x types.Value) int {
		return new(big.Rat).SetFrac(x.Int128().Big(), types.Pow10(int(t.Scale)).Big()).Cmp(exact)
	}}
}

// compareFloats has NaN equal to itself and above everything else.
func compareFloats(a, b float64) int {
	if math.IsNaN(a) || math.IsNaN(b) {
		return -cmp.Compare(a, b)
	}
	return cmp.Compare(a, b)
}
