package differential

import (
	"fmt"
	"math/rand/v2"
	"regexp"
)

// kind is a class of types whose values can be compared.
type kind byte

const (
	integer kind = 'I'
	decimal kind = 'N'
	double  kind = 'F'
	text    kind = 'S'
	date    kind = 'D'
	boolean kind = 'B'
)

var kinds = []kind{integer, integer, decimal, double, text, text, date, boolean}

type column struct {
	name string
	kind kind
}

// generator writes random SQL.
type generator struct {
	*rand.Rand
	aliases int
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// constant draws from few values, so that joins and groups meet. Doubles are
// quarters, so that their sums are exact in any order.
func (g *generator) constant(k kind) string {
	switch k {
	case integer:
		return fmt.Sprint(g.IntN(12) - 2)
	case decimal:
		return fmt.Sprintf("%.2f", float64(g.IntN(40)-8)*0.35)
	case double:
		return fmt.Sprintf("cast(%.2f as double)", float64(g.IntN(30)-6)/4)
	case text:
		return pick(g, "''", "'a'", "'ab'", "'Ab'", "'b c'", "'é,x'", "' lead'", "'it''s'", "'abcabc'", "'z9'")
	case date:
		return fmt.Sprintf("date '%d-%02d-%02d'", 2023+g.IntN(2), pick(g, 1, 2, 12), pick(g, 1, 15, 28))
	}
	return pick(g, "true", "false")
}

// In a form, {I} stands for an expression of that kind, {T} for one of the
// form's own kind, {K} for any one kind throughout, and {k} for a constant of it.
var forms = map[kind][]string{
	integer: {
		"({I} + {I})", "({I} - {I})", "({I} * 2)", "({I} % 3)", "abs({I})", "length({S})", "year({D})", "extract(month from {D})",
		"({D} - {D})", "strpos({S}, 'b')", "cast({N} as bigint)", "cast({B} as int)", "dayofweek({D})",
	},
	decimal: {"({N} + {N})", "({N} - {I})", "({N} * 2)", "round({N}, 1)", "abs({N})", "floor({N})", "cast({I} as decimal(9,2))"},
	double:  {"({F} + {F})", "({F} - {I})", "({I} / 4)", "abs({F})", "ceil({F} + 9)", "cast({I} as double)"},
	text: {
		"({S} || {S})", "upper({S})", "lower({S})", "substring({S}, 2, 2)", "trim({S})", "replace({S}, 'a', 'xy')", "left({S}, 2)",
		"concat({S}, {I})", "cast({I} as varchar)", "cast({D} as varchar)", "regexp_replace({S}, '[ab]+', '-')", "strftime({D}, '%Y-%m')",
	},
	date: {"({D} + 3)", "cast({D} + interval 1 month as date)", "cast(date_trunc('month', {D}) as date)", "last_day({D})"},
	boolean: {
		"({K} = {K})", "({K} <> {K})", "({K} < {K})", "({K} >= {k})", "({K} = {k})", "({K} < {k})", "({I} <= {N})", "({K} is null)",
		"({K} is not null)", "({K} in ({k}, {k}))", "({K} not in ({k}, {K}))", "({K} between {k} and {k})", "({K} is distinct from {K})",
		"({B} and {B})", "({B} or {B})", "({B} or {B})", "(not {B})", "({S} like '%b%')", "({S} not like 'a_')", "({S} ilike 'A%')",
	},
}

var anyKindForms = []string{"coalesce({T}, {T})", "(case when {B} then {T} else {T} end)", "(case when {B} then {T} end)", "nullif({T}, {T})", "greatest({T}, {T})"}

var placeholder = regexp.MustCompile(`\{.\}`)

func (g *generator) expression(k kind, scope []column, depth int) string {
	if depth <= 0 || k != boolean && g.IntN(2) == 0 {
		return g.leaf(k, scope)
	}
	form, shared := pick(g, forms[k]...), pick(g, kinds...)
	if g.IntN(6) == 0 {
		form = pick(g, anyKindForms...)
	}
	return placeholder.ReplaceAllStringFunc(form, func(found string) string {
		switch found[1] {
		case 'T':
			return g.expression(k, scope, depth-1)
		case 'K':
			return g.expression(shared, scope, depth-1)
		case 'k':
			return "(" + g.constant(shared) + ")"
		}
		return g.expression(kind(found[1]), scope, depth-1)
	})
}

func (g *generator) leaf(k kind, scope []column) string {
	var fitting []string
	for _, c := range scope {
		if c.kind == k {
			fitting = append(fitting, c.name)
		}
	}
	if len(fitting) == 0 || g.IntN(12) == 0 {
		return "(" + g.constant(k) + ")"
	}
	return pick(g, fitting...)
}
