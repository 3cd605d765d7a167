package sqlfilter_test

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"example.com/tablefs/format/types"
)

// The model evaluates one row at a time, with rationals, floats and regular
// expressions, and shares no logic with the evaluator.

// cell is a value in the model. Times are rationals that count days.
type cell struct {
	null, failed bool
	exact        *big.Rat
	float        float64
	text         string
}

// term is some SQL and its meaning.
type term struct {
	sql  string
	typ  types.Type
	eval func(row []cell) cell
}

var (
	boolean = types.Of(types.Boolean)
	double  = types.Of(types.Double)
	text    = types.Of(types.String)
	date    = types.Of(types.Date)
)

var modelColumns = []struct {
	name   string
	typ    types.Type
	values string
}{
	{"small", types.Of(types.SmallInt), "0 1 -1 2 3 7 32767 -32768"},
	{"n", types.Of(types.BigInt), "0 1 -1 2 5 100 9007199254740993 9223372036854775807 -9223372036854775808"},
	{"price", types.DecimalOf(9, 2), "0 1 -1 0.05 2.5 2.49 -2.5 100 9999999.99 -9999999.99"},
	{"wide", types.DecimalOf(38, 0), "0 2 -5 9223372036854775808 -9223372036854775809 40000000000000000001 " + nines + " -" + nines},
	{"fine", types.DecimalOf(30, 12), "0 1 2.5 -0.000000000001 9223372.036854775808 -999999999999999999.999999999999"},
	{"x", double, "0 -0 1 2.5 -2.5 0.05 1e300 9007199254740992 5e-324 NaN inf -inf"},
	{"day", date, "2024-01-15 2024-01-16 1969-12-31 0001-01-01 9999-12-31"},
	{"seen", types.Of(types.Timestamp), "2024-01-15T00:00:00 2024-01-15T10:00:00 1969-12-31T23:59:59.999999 9999-12-31T23:59:59.999999"},
	{"word", text, "a ab aba abab b é aéb É A_ 100% a\x00 "},
	{"flag", boolean, "true false"},
}

var (
	nines   = strings.Repeat("9", 38)
	numbers = strings.Fields("0 1 -1 2 3 5 100 2.5 2.495 -2.495 0.05 -0.0 32767 32768 9999999.99 10000000 " +
		"9223372036854775807 -9223372036854775808 9223372036854775808 40000000000000000001 0." + nines[1:] + " " + nines +
		" 0e0 -0e0 2.5e0 5e-2 1e300 -1e300 9.007199254740992e15")
	times = strings.Fields("2024-01-15 2024-01-16 2024-01-15T10:00:00 2024-01-15T02:00:00+02:00 " +
		"1969-12-31T12:00:00 0001-01-01 9999-12-31 9999-12-31T23:59:59.999999")
	words = []string{"", "a", "ab", "abb", "b", "é", "É", "100%"}
)

func pow10(n int) *big.Rat {
	return new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil))
}

func cellOf(t types.Type, v types.Value) cell {
	switch {
	case v.Null:
		return cell{null: true}
	case t.IsText():
		return cell{text: v.Text}
	case t == double:
		return cell{float: v.Float()}
	case t.IsTime() && t != date:
		return cell{exact: big.NewRat(v.Int, types.MicrosPerDay)}
	}
	unscaled := new(big.Rat).SetInt(v.Int128().Big())
	return cell{exact: unscaled.Quo(unscaled, pow10(int(t.Scale)))}
}

func truth(b bool) cell { return cellOf(boolean, types.BoolValue(b)) }

func (c cell) is(b bool) bool { return !c.null && !c.failed && (c.exact.Sign() != 0) == b }

func (c cell) toFloat() float64 {
	if c.exact == nil {
		return c.float
	}
	f, _ := c.exact.Float64()
	return f
}

func (c cell) String() string { return fmt.Sprint(c.null, c.failed, c.exact, c.float, c.text) }

func fixed(sql string, t types.Type, c cell) term {
	return term{sql, t, func([]cell) cell { return c }}
}

func number(sql string) term {
	if strings.Contains(sql, "e") {
		f, _ := strconv.ParseFloat(sql, 64)
		return fixed(sql, double, cell{float: f})
	}
	r, _ := new(big.Rat).SetString(sql)
	_, fraction, _ := strings.Cut(sql, ".")
	t := types.DecimalOf(38, len(fraction))
	for _, kind := range []types.Kind{types.BigInt, types.Int, types.SmallInt} {
		if fraction == "" && fits(types.Of(kind), r) {
			t = types.Of(kind)
		}
	}
	return fixed(sql, t, cell{exact: r})
}

func fits(t types.Type, r *big.Rat) bool {
	least, greatest := t.Bounds()
	return cellOf(t, least).exact.Cmp(r) <= 0 && r.Cmp(cellOf(t, greatest).exact) <= 0
}

func strict(sql string, t types.Type, a, b term, f func(x, y cell) cell) term {
	return term{"(" + sql + ")", t, func(row []cell) cell {
		x, y := a.eval(row), b.eval(row)
		if x.failed || y.failed || x.null || y.null {
			return cell{failed: x.failed || y.failed, null: true}
		}
		return f(x, y)
	}}
}

func compared(a term, op string, b term) term {
	return strict(a.sql+op+b.sql, boolean, a, b, func(x, y cell) cell {
		order := strings.Compare(x.text, y.text)
		if f, g := x.toFloat(), y.toFloat(); a.typ == double || b.typ == double {
			if order = cmp.Compare(f, g); math.IsNaN(f) || math.IsNaN(g) {
				order = -order // Go puts NaN first.
			}
		} else if x.exact != nil {
			order = x.exact.Cmp(y.exact)
		}
		return truth(strings.Contains(op, []string{"<", "=", ">"}[order+1]))
	})
}

func joined(a term, op string, b term) term {
	decisive := op == "or"
	return term{"(" + a.sql + " " + op + " " + b.sql + ")", boolean, func(row []cell) cell {
		x := a.eval(row)
		if x.failed || x.is(decisive) {
			return x
		}
		if y := b.eval(row); y.failed || y.null || y.is(decisive) {
			return y
		}
		return x
	}}
}

func negated(a term) term {
	return strict("not "+a.sql, boolean, a, a, func(x, _ cell) cell { return truth(x.is(false)) })
}

func checked(t types.Type, r *big.Rat) cell { return cell{exact: r, failed: !fits(t, r)} }

// bounded fails where an operand cannot be brought to the scale of the result.
func bounded(a term, t types.Type) term {
	return strict(a.sql, t, a, a, func(x, _ cell) cell { return checked(t, x.exact) })
}

func computed(a term, op string, b term) term {
	sql := a.sql + " " + op + " " + b.sql
	if op == "/" || a.typ == double || b.typ == double {
		return strict(sql, double, a, b, func(x, y cell) cell {
			f, g := x.toFloat(), y.toFloat()
			return cell{float: map[string]float64{"+": f + g, "-": f - g, "*": f * g, "/": f / g, "%": math.Mod(f, g)}[op]}
		})
	}
	t := types.Of(max(a.typ.Kind, b.typ.Kind))
	if t.Kind == types.Decimal && op == "*" {
		t = types.DecimalOf(38, int(a.typ.Scale+b.typ.Scale))
	} else if t.Kind == types.Decimal {
		t = types.DecimalOf(38, int(max(a.typ.Scale, b.typ.Scale)))
		a, b = bounded(a, t), bounded(b, t)
	}
	return strict(sql, t, a, b, func(x, y cell) cell {
		r := new(big.Rat)
		switch {
		case op == "+":
			return checked(t, r.Add(x.exact, y.exact))
		case op == "-":
			return checked(t, r.Sub(x.exact, y.exact))
		case op == "*":
			return checked(t, r.Mul(x.exact, y.exact))
		case y.exact.Sign() == 0:
			return cell{failed: true}
		}
		r.Quo(x.exact, y.exact)
		r.SetInt(new(big.Int).Quo(r.Num(), r.Denom()))
		return cell{exact: r.Sub(x.exact, r.Mul(r, y.exact))}
	})
}

func cast(keyword string, a term, to types.Type) term {
	return strict(fmt.Sprintf("%s(%s as %s)", keyword, a.sql, to), to, a, a, func(x, _ cell) cell {
		rounded, _ := new(big.Rat).SetString(x.exact.FloatString(int(to.Scale)))
		result := checked(to, rounded)
		if result.failed && keyword == "try_cast" {
			return cell{null: true}
		}
		return result
	})
}

func likeRegexp(pattern string) *regexp.Regexp {
	wildcards := strings.NewReplacer("!%", "%", "!_", "_", "%", ".*", "_", ".")
	return regexp.MustCompile("(?s)^" + wildcards.Replace(pattern) + "$")
}

type generator struct{ *rapid.T }

func pick[T any](g generator, choices ...T) T { return rapid.SampledFrom(choices).Draw(g.T, "") }

func (g generator) choice(n int) int { return rapid.IntRange(0, n-1).Draw(g.T, "") }

func (g generator) column(indexes ...int) term {
	i := pick(g, indexes...)
	return term{modelColumns[i].name, modelColumns[i].typ, func(row []cell) cell { return row[i] }}
}

// numeric always reads a column, so that no failure is folded away.
func (g generator) numeric(depth int) term {
	if depth <= 0 || g.choice(2) == 0 {
		return g.column(0, 1, 2, 3, 4, 5)
	}
	a, b := g.numeric(depth-1), number(pick(g, numbers...))
	switch g.choice(5) {
	case 0, 1:
		b = g.numeric(depth - 1)
	case 2:
		if a.typ.IsExact() {
			return cast(pick(g, "cast", "try_cast"), a, pick(g, types.Of(types.SmallInt), types.Of(types.BigInt), types.DecimalOf(20, 1)))
		}
	}
	if a.typ.Scale+b.typ.Scale > 38 {
		return a
	}
	return computed(a, pick(g, "+", "-", "*", "/", "%"), b)
}

// comparable returns an operand and a source of things to compare it with.
func (g generator) comparable(depth int) (term, func() term) {
	switch g.choice(5) {
	case 0:
		return g.column(8), func() term {
			word := pick(g, words...)
			return fixed("'"+word+"'", text, cell{text: word})
		}
	case 1:
		operand := g.column(6, 7)
		if operand.typ == date && g.choice(2) == 0 {
			operand = computed(operand, pick(g, "+", "-"), g.column(0, 1))
		}
		return operand, func() term {
			sql := pick(g, times...)
			micros, _, _ := types.ParseTime(sql)
			return pick(g, fixed(sql, date, cell{exact: big.NewRat(micros, types.MicrosPerDay)}), g.column(6, 7))
		}
	}
	operand := g.numeric(depth)
	return operand, func() term {
		if g.choice(4) == 3 {
			return g.numeric(depth - 1)
		}
		return pick(g, number(pick(g, numbers...)), number(pick(g, numbers...)), number(pick(g, numbers...)),
			fixed("nan", double, cell{float: math.NaN()}), fixed("'inf'", double, cell{float: math.Inf(1)}))
	}
}

func (g generator) pattern() string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "é", "%", "%", "_", "!%", "!_"}), 0, 6).Draw(g.T, ""), "")
}

func (g generator) test(operand term, other func() term) term {
	switch g.choice(6) {
	case 0:
		return term{"(" + operand.sql + " is null)", boolean, func(row []cell) cell {
			x := operand.eval(row)
			return cell{failed: x.failed, exact: truth(x.null).exact}
		}}
	case 1:
		low, high := other(), other()
		both := joined(compared(operand, ">=", low), "and", compared(operand, "<=", high))
		return term{fmt.Sprintf("(%s between %s and %s)", operand.sql, low.sql, high.sql), boolean, both.eval}
	case 2:
		first, second := other(), pick(g, other(), fixed("null", operand.typ, cell{null: true}))
		if second.sql == "null" || !strings.Contains(first.sql+second.sql, "(") {
			either := joined(compared(operand, "=", first), "or", compared(operand, "=", second))
			return term{fmt.Sprintf("(%s in (%s,%s))", operand.sql, first.sql, second.sql), boolean, either.eval}
		}
	}
	return compared(operand, pick(g, "=", "<>", "<", "<=", ">", ">="), other())
}

func (g generator) like() term {
	word, pattern, keyword := g.column(8), g.pattern(), pick(g, "like", "ilike")
	matcher := likeRegexp(pattern)
	return strict(fmt.Sprintf("word %s '%s' escape '!'", keyword, pattern), boolean, word, word, func(x, _ cell) cell {
		if keyword == "ilike" {
			x.text = strings.ToLower(x.text)
		}
		return truth(matcher.MatchString(x.text))
	})
}

func (g generator) condition(depth int) term {
	switch kind := g.choice(9); {
	case depth > 0 && kind < 3:
		return joined(g.condition(depth-1), pick(g, "and", "or"), g.condition(depth-1))
	case depth > 0 && kind == 3:
		return negated(g.condition(depth - 1))
	case kind == 4:
		operand, other := g.comparable(0)
		return joined(g.test(operand, other), pick(g, "and", "or"), negated(g.test(operand, other)))
	case kind == 8:
		return pick(g, g.like(), g.like(), g.column(9))
	}
	return g.test(g.comparable(depth))
}
