package query_test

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

// condition is some SQL and what it means for one row.
type condition struct {
	sql   string
	holds func(row) truth
}

// conditions makes random filters over a model table.
type conditions struct {
	*rand.Rand
	schema types.Schema
	rows   []row
}

func (g conditions) any(depth int) condition {
	if depth == 0 || g.IntN(3) == 0 {
		return g.leaf()
	}
	a, b := g.any(depth-1), g.any(depth-1)
	switch g.IntN(5) {
	case 0:
		return condition{"not (" + a.sql + ")", func(r row) truth { return yes - a.holds(r) }}
	case 1, 2:
		return condition{"(" + a.sql + ") or (" + b.sql + ")", func(r row) truth { return max(a.holds(r), b.holds(r)) }}
	}
	return condition{"(" + a.sql + ") and (" + b.sql + ")", func(r row) truth { return min(a.holds(r), b.holds(r)) }}
}

func (g conditions) leaf() condition {
	i := g.IntN(len(g.schema))
	name, t := g.schema[i].Name, g.schema[i].Type
	onValue := func(sql string, holds func(types.Value) bool) condition {
		return condition{sql, func(r row) truth {
			if r[i].Null {
				return unknown
			}
			return truthOf(holds(r[i]))
		}}
	}
	a, b := g.constant(i), g.constant(i)
	switch choice := g.IntN(8); {
	case choice == 0:
		return condition{name + " is null", func(r row) truth { return truthOf(r[i].Null) }}
	case choice == 1:
		return onValue(name+" between "+a.sql+" and "+b.sql, func(v types.Value) bool { return a.compare(v) >= 0 && b.compare(v) <= 0 })
	case choice == 2:
		list, texts := []constant{a}, []string{a.sql}
		for range g.IntN(20) {
			list = append(list, g.constant(i))
			texts = append(texts, list[len(list)-1].sql)
		}
		return onValue(name+" in ("+strings.Join(texts, ", ")+")", func(v types.Value) bool {
			return slices.ContainsFunc(list, func(c constant) bool { return c.compare(v) == 0 })
		})
	case choice <= 4 && t.IsText():
		pattern := []string{"%late%", "a%", "%b", "_", "%ab%a%", "prefixprefix%", "%é_%", "ab"}[g.IntN(8)]
		expression := regexp.MustCompile("(?s)^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
		return onValue(name+" like '"+pattern+"'", func(v types.Value) bool { return expression.MatchString(v.Text) })
	case choice == 3 && t.IsExact() && t.Digits() < 10:
		return onValue(name+" * 2.0 - "+name+" > "+a.sql, func(v types.Value) bool { return a.compare(v) > 0 })
	}
	op := g.IntN(6)
	return onValue(name+" "+[]string{"=", "<>", "<", "<=", ">", ">="}[op]+" "+a.sql, func(v types.Value) bool {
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
func (g conditions) constant(column int) constant {
	t, v := g.schema[column].Type, g.rows[g.IntN(len(g.rows))][column]
	v.Null = false
	text := types.Text(t, v)
	switch {
	case t.IsText():
		return constant{syntax.QuoteString(text), func(x types.Value) int { return strings.Compare(x.Text, text) }}
	case t.Kind == types.Double:
		return constant{fmt.Sprintf("cast('%s' as double)", text), func(x types.Value) int { return compareFloats(x.Float(), v.Float()) }}
	case !t.IsExact():
		return constant{fmt.Sprintf("cast('%s' as %s)", text, t), func(x types.Value) int { return cmp.Compare(x.Int, v.Int) }}
	case g.IntN(3) == 0 && t.Scale == 0:
		text += ".5"
	case g.IntN(3) == 0 && t.Scale > 0:
		text += "1"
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
