package sqlfilter_test

import (
	"context"
	"errors"
	"flag"
	"log"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/predicate"
)

// TestMain fixes the seed; -rapid.seed and -rapid.checks override it.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1500")); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func modelScope() binding.Scope {
	var schema types.Schema
	for _, column := range modelColumns {
		schema = append(schema, types.Column{Name: column.name, Type: column.typ})
	}
	return binding.NewScope(schema)
}

func randomRows(t rapid.TB, seed uint64, n int) [][]types.Value {
	random, rows := rand.New(rand.NewPCG(seed, 0)), make([][]types.Value, n)
	for _, column := range modelColumns {
		choices := strings.Split(column.values, " ")
		// Some batches have no null and no extreme value, and so take the fast paths.
		choices, withNulls := choices[:len(choices)-random.IntN(2)*len(choices)/2], random.IntN(3) > 0
		for i := range rows {
			value, err := types.Parse(column.typ, choices[random.IntN(len(choices))])
			if err != nil {
				t.Fatal(err)
			}
			if withNulls && random.IntN(5) == 0 {
				value = types.NullValue
			}
			rows[i] = append(rows[i], value)
		}
	}
	return rows
}

func batchOf(rows ...[]types.Value) *vector.Batch {
	batch := &vector.Batch{Rows: len(rows)}
	for c, column := range modelColumns {
		v := vector.Of(column.typ)
		for i, row := range rows {
			if v.Append(row[c]); row[c].Null && !column.typ.IsText() {
				v.Ints[i] = int64(i%3) << 62 // What lies under a null is arbitrary.
			}
		}
		batch.Columns = append(batch.Columns, v)
	}
	return batch
}

func (m term) on(row []types.Value) cell {
	cells := make([]cell, len(row))
	for i, value := range row {
		cells[i] = cellOf(modelColumns[i].typ, value)
	}
	return m.eval(cells)
}

// prepare binds a term, checks that it fails on the rows where the model does,
// and returns the other rows.
func prepare(t *rapid.T, m term) (sqlfilter.Expr, [][]types.Value) {
	scope, _, err := bindPath(modelScope(), "select:"+m.sql)
	if err != nil && strings.Contains(err.Error(), "cannot compute CAST(") {
		t.Skip("a constant does not fit the scale of its sum")
	}
	if err != nil {
		t.Fatalf("%s: %v", m.sql, err)
	}
	var e sqlfilter.Evaluator
	return scope[0].Expr, slices.DeleteFunc(randomRows(t, rapid.Uint64().Draw(t, "rows"), 24), func(row []types.Value) bool {
		if !m.on(row).failed {
			return false
		}
		if _, err := e.Eval(scope[0].Expr, batchOf(row)); !errors.Is(err, fault.Invalid) {
			t.Fatalf("%s on %v: got %v, want a failure", m.sql, row, err)
		}
		return true
	})
}

func TestEvalAgreesWithModel(t *testing.T) {
	var e sqlfilter.Evaluator // shared, so that stale buffers would show
	rapid.Check(t, func(t *rapid.T) {
		g := generator{t}
		m := pick(g, g.condition, g.numeric)(3)
		expr, rows := prepare(t, m)
		result, err := e.Eval(expr, batchOf(rows...))
		if err != nil {
			t.Fatalf("%s: %v", m.sql, err)
		}
		for i, row := range rows {
			if got, want := cellOf(expr.Type(), result.Value(i)), m.on(row); got.String() != want.String() {
				t.Fatalf("%s on %v: got %v, want %v", m.sql, row, got, want)
			}
		}
	})
}

// matches interprets a condition the way a scan does.
func matches(t *rapid.T, condition predicate.Condition, row []types.Value) bool {
	switch c := condition.(type) {
	case predicate.And:
		return !slices.ContainsFunc(c, func(term predicate.Condition) bool { return !matches(t, term, row) })
	case predicate.Or:
		return slices.ContainsFunc(c, func(term predicate.Condition) bool { return matches(t, term, row) })
	case predicate.InSet:
		return c.Set.Contains(row[c.Column])
	case predicate.Like:
		return !row[c.Column].Null && c.Pattern.Match([]byte(row[c.Column].Text)) != c.Negated
	case sqlfilter.Residual:
		return len(selected(t, c.Predicate, batchOf(row))) == 1
	}
	return condition == predicate.Always{}
}

func selected(t rapid.TB, expr sqlfilter.Expr, batch *vector.Batch) []uint32 {
	rows, err := new(sqlfilter.Evaluator).Select(context.Background(), expr, batch, nil)
	if err != nil {
		t.Fatalf("%s: %v", expr, err)
	}
	return rows
}

func TestNormalizeAgreesWithModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := generator{t}.condition(3)
		expr, rows := prepare(t, m)
		condition := sqlfilter.Normalize(expr)
		var want []uint32
		for i, row := range rows {
			isTrue := m.on(row).is(true)
			if matches(t, condition, row) != isTrue {
				t.Fatalf("%s as %s on %v: want %v", m.sql, sqlfilter.ExprOf(condition), row, isTrue)
			}
			if isTrue {
				want = append(want, uint32(i))
			}
		}
		if got := selected(t, sqlfilter.ExprOf(condition), batchOf(rows...)); !slices.Equal(got, want) {
			t.Fatalf("%s as %s: got rows %v, want %v", m.sql, sqlfilter.ExprOf(condition), got, want)
		}
	})
}

func TestPrintedConditionsMeanTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expr, rows := prepare(t, generator{t}.condition(1))
		want := selected(t, expr, batchOf(rows...))
		for _, sql := range []string{expr.String(), sqlfilter.ExprOf(sqlfilter.Normalize(expr)).String()} {
			_, filters, err := bindPath(modelScope(), sql)
			if err != nil {
				t.Fatalf("%s: %v", sql, err)
			}
			if got := selected(t, sqlfilter.ExprOf(sqlfilter.Normalize(filters...)), batchOf(rows...)); !slices.Equal(got, want) {
				t.Fatalf("%s: got rows %v, want %v", sql, got, want)
			}
		}
	})
}

func TestSetAnswersForRanges(t *testing.T) {
	scope := binding.NewScope(types.Schema{{Name: "n", Type: types.Of(types.BigInt)}})
	rapid.Check(t, func(t *rapid.T) {
		members := rapid.SliceOfN(rapid.SampledFrom(strings.Split("0123456789", "")), 1, 9).Draw(t, "members")
		negate := pick(generator{t}, "", "not ")
		_, filters, err := bindPath(scope, "n "+negate+"in ("+strings.Join(members, ",")+")")
		if err != nil {
			t.Fatal(err)
		}
		set := sqlfilter.Normalize(filters...).(predicate.InSet).Set
		low := rapid.Int64Range(0, 9).Draw(t, "low")
		high := rapid.Int64Range(low, 9).Draw(t, "high")
		some, all := false, true
		for x := low; x <= high; x++ {
			in := slices.Contains(members, string(rune('0'+x))) == (negate == "")
			some, all = some || in, all && in
		}
		if a, b := (types.Value{Int: low}), (types.Value{Int: high}); set.Overlaps(a, b) != some || set.Covers(a, b) != all {
			t.Fatalf("%v from %d to %d: want overlaps %v, covers %v", set, low, high, some, all)
		}
		slices.Sort(members)
		if points, ok := set.Points(); ok != (negate == "") || ok && len(points) != len(slices.Compact(members)) {
			t.Fatalf("%v has points %v, %v", set, points, ok)
		}
	})
}

func TestPatternAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := generator{t}.pattern()
		_, filters, err := bindPath(modelScope(), "word like '"+source+"' escape '!'")
		if err != nil {
			t.Fatal(err)
		}
		pattern, model := sqlfilter.Normalize(filters...).(predicate.Like).Pattern, likeRegexp(source)
		for _, word := range rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("abé%_")), 0, 7, -1), 20, 20).Draw(t, "words") {
			want := model.MatchString(word)
			if pattern.Match([]byte(word)) != want {
				t.Fatalf("%q like %q: want %v", word, source, want)
			}
			if want && (!strings.HasPrefix(word, pattern.Prefix()) || !strings.Contains(word, pattern.Required()) ||
				!pattern.Range().ContainsText([]byte(word))) {
				t.Fatalf("%q matches %q, yet would be pruned", word, source)
			}
		}
	})
}
