package secondary

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/format"
	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/types"
	"example.com/tablefs/index"
	"example.com/tablefs/sqlfilter/predicate"
	"example.com/tablefs/sqlfilter/syntax"
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// randomFixture has pages so small that the least memory takes several stripes or rounds.
func randomFixture(t *testing.T, random *rand.Rand, typ types.Type, values []types.Value) (f *fixture, memory int64) {
	return newFixture(t, typ, values, 1+random.IntN(700), formattest.Options(random)), pick[int64](random, 1, 1<<16, 1<<24)
}

// checkPruning compares the rows that a query would look at with those that match.
func (f *fixture) checkPruning(kind Kind, x *Index, condition predicate.Condition) (looked int) {
	files := func(int) ([]*format.File, error) { return []*format.File{f.file}, nil }
	table := index.NewTable(files, 1, kind.Pruning(func(index.File, types.Column) (*Index, error) { return x, nil }))
	pruner := table.Pruner(condition, types.Schema{f.column})
	blocklets, _, err := pruner.Blocklets()
	if err != nil {
		f.Fatal(err)
	}
	seen := make([]bool, len(f.values))
	for _, b := range blocklets {
		kept := must(pruner.Within(b))
		looked += kept.Count()
		for row := range f.file.BlockletRows(b.Number) {
			seen[int(f.file.FirstRow(b.Number))+row] = kept.Units.Has(row/f.file.PageRows()) && kept.Word(row)&1 != 0
		}
	}
	for _, row := range f.matching(condition) {
		if !seen[row] {
			f.Fatalf("%s prunes row %d for %+v", kind, row, condition)
		}
	}
	return looked
}

func TestNoValueIsLeftOut(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		typ := pick(random, formattest.Types...)
		if !Bloom.Supports(typ) {
			continue
		}
		values := formattest.Values(random, typ, 1+random.IntN(3000))
		f, memory := randomFixture(t, random, typ, values)
		present := slices.DeleteFunc(slices.Concat(values, formattest.Values(random, typ, 50)), func(v types.Value) bool { return v.Null })
		slices.SortFunc(present, types.Compare)
		bloom, tree := f.open(f.build(Bloom, memory)), f.open(f.build(BTree, memory))
		for range min(20, len(present)) {
			at := random.IntN(len(present))
			point := between(typ, present[at], present[at])
			if f.check(bloom, point) < 0 {
				t.Fatalf("seed %d: bloom stands aside for one value", seed)
			}
			f.checkPruning(Bloom, bloom, point)
			for _, condition := range []predicate.Condition{point, between(typ, present[at], present[min(at+random.IntN(300), len(present)-1)])} {
				named, want := f.check(tree, condition), len(f.matching(condition))
				if want > leastTreeRows {
					want = -1
				}
				if named != want && !typ.IsText() {
					t.Fatalf("seed %d: btree names %d rows, want %d", seed, named, want)
				}
				f.checkPruning(BTree, tree, condition)
			}
		}
	}
}

func TestNoSubstringIsLeftOut(t *testing.T) {
	// Some of these change their length, or become ASCII, in lower case.
	pieces := []string{"a", "b", "B", "the ", "THE", "k", "\u212A", "İ", "i", "ß", "ẞ", "Ⱥ", "é", "É", "日本", "%", "\x00", "\xE6", "\uFFFD", "aaaaaaaaaaaaa"}
	answered := 0
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		alphabet := pieces[random.IntN(len(pieces)-2):]
		values := make([]types.Value, 1+random.IntN(600))
		for i := range values {
			for range random.IntN(14) {
				values[i].Text += pick(random, alphabet...)
			}
			if random.IntN(9) == 0 {
				values[i] = types.NullValue
			}
		}
		f, memory := randomFixture(t, random, text, values)
		x := f.open(f.build(NGram, memory))
		for range 30 {
			runes := []rune(pick(random, values...).Text)
			runes = runes[random.IntN(len(runes)/2+1):]
			for range min(random.IntN(3), len(runes)) {
				runes[random.IntN(len(runes))] = pick(random, '%', '_')
			}
			pattern := pick(random, strings.ToUpper, strings.ToLower, strings.Clone, strings.Clone)("%" + string(runes) + "%")
			condition := f.condition(pick(random, "c like ", "c ilike ") + syntax.QuoteString(strings.ReplaceAll(pattern, "\x00", "_")))
			if f.check(x, condition) > 0 {
				answered++
			}
			f.checkPruning(NGram, x, condition)
		}
	}
	if answered < 600 {
		t.Errorf("only %d searches found anything", answered)
	}
}

func TestAwkwardValues(t *testing.T) {
	long := strings.Repeat("x", 300)
	floats := []types.Value{types.FloatValue(math.Copysign(0, -1)), types.FloatValue(0), types.FloatValue(math.NaN()), types.FloatValue(1), types.NullValue}
	texts := []types.Value{{}, {Text: "a"}, {Text: "a\x00"}, {Text: long + "a"}, {Text: long + "b"}, {Text: "https://example.com/1"}, {Text: "https://example.com/2"}, {Text: strings.Repeat("\xFF", 300)}}
	wide := []types.Value{{Int: math.MinInt64}, {Int: math.MaxInt64}, {Int: math.MaxInt64, High: -1}, {Int: math.MinInt64, High: 1}, {Int: 5, High: 9}, {Int: 5}}
	for _, c := range []struct {
		kind   Kind
		typ    types.Type
		values []types.Value
		sql    string
		want   []int64
	}{
		{Bloom, types.Of(types.Double), floats, "c = 0", []int64{0, 1}},
		{BTree, types.Of(types.Double), floats, "c = 0", []int64{0, 1}},
		{BTree, types.Of(types.Double), floats, "c > 0", []int64{2, 3}},
		{Bloom, text, texts, "c in ('', '" + long + "b')", []int64{0, 4}},
		{BTree, text, texts, "c = '" + long + "b'", []int64{3, 4}},
		{BTree, text, texts, "c = 'https://example.com/2'", []int64{6}},
		{BTree, text, texts, "c like 'https:%e%'", []int64{5, 6}},
		{BTree, text, texts, "c > 'i'", []int64{3, 4, 7}},
		{BTree, types.DecimalOf(38, 0), wide, "c <= -9223372036854775808", []int64{0, 2}},
		{BTree, types.DecimalOf(38, 0), wide, "c > 9223372036854775807", []int64{3, 4}},
		{BTree, bigint, []types.Value{types.NullValue}, "c = 1", nil},
		{Bloom, bigint, []types.Value{types.NullValue}, "c = 1", nil},
	} {
		f := newFixture(t, c.typ, c.values, 3, format.Options{PageRows: 1})
		spans, answered, err := f.ask(f.open(f.build(c.kind, 0)), c.sql)
		if got := rowsOf(spans); err != nil || !answered || !slices.Equal(got, c.want) {
			t.Errorf("%s, %.40s: rows %v, answered %v, error %v; want %v", c.kind, c.sql, got, answered, err, c.want)
		}
	}
}

func TestChangeOfType(t *testing.T) {
	for _, kind := range []Kind{Bloom, BTree} {
		f := newFixture(t, types.Of(types.Int), []types.Value{{Int: 1}, {Int: 2}, {Int: 3}}, 2, format.Options{PageRows: 1})
		x := f.open(f.build(kind, 0))
		for typ, serves := range map[types.Type]bool{bigint: true, types.DecimalOf(30, 0): true, types.DecimalOf(20, 2): false, types.Of(types.Double): false, text: false} {
			f.column.Type = typ
			sql := "c = 2"
			if typ == text {
				sql = "c = '2'"
			}
			if _, answered, err := f.ask(x, sql); answered != serves || err != nil {
				t.Errorf("%s as %s: answered %v, error %v", kind, typ, answered, err)
			}
			if spans, _, err := f.ask(f.open(f.build(kind, 0)), sql); !slices.Equal(spans, []Span{{1, 2}}) {
				t.Errorf("%s built again as %s: %v, error %v", kind, typ, spans, err)
			}
		}
	}
}
