package secondary

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tablefs/format"
	"example.com/tablefs/format/formattest"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/predicate"
	"example.com/tablefs/sqlfilter/syntax"
)

var (
	text   = types.Of(types.String)
	bigint = types.Of(types.BigInt)
)

// fixture is a data file of one column, named c.
type fixture struct {
	testing.TB
	column types.Column
	values []types.Value
	file   *format.File
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newFixture(t testing.TB, typ types.Type, values []types.Value, blockletRows int, options format.Options) *fixture {
	f := &fixture{TB: t, column: types.Column{ID: 7, Name: "c", Type: typ}, values: values}
	var data bytes.Buffer
	footer := must(formattest.Write(&data, types.Schema{f.column}, [][]types.Value{values}, blockletRows, options))
	f.file = must(format.Open("data", bytes.NewReader(data.Bytes()), footer, nil))
	return f
}

func generate(n int, value func(*rand.Rand) types.Value) []types.Value {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]types.Value, n)
	for i := range values {
		values[i] = value(random)
	}
	return values
}

func phone(random *rand.Rand) types.Value { return types.Value{Int: random.Int64N(1e10)} }

func (f *fixture) job(kind Kind, memory int64) Job {
	return Job{Kind: kind, File: f.file, Column: f.column, Memory: memory, Scratch: scratch.InTempDir}
}

func (f *fixture) build(kind Kind, memory int64) []byte {
	var out bytes.Buffer
	if err := Build(f.Context(), &out, f.job(kind, memory)); err != nil {
		f.Fatal(err)
	}
	return out.Bytes()
}

func (f *fixture) open(data []byte) *Index {
	return Open("side", bytes.NewReader(data), int64(len(data)), f.file, nil)
}

func (f *fixture) condition(sql string) predicate.Condition {
	step := &syntax.Filter{Text: sql, Condition: must(syntax.ParseExpr(sql))}
	return sqlfilter.Normalize(must(binding.NewScope(types.Schema{f.column}).BindFilter(step)))
}

func (f *fixture) ask(x *Index, sql string) ([]Span, bool, error) {
	return f.askFor(x, f.condition(sql))
}

func (f *fixture) askFor(x *Index, condition predicate.Condition) ([]Span, bool, error) {
	switch c := condition.(type) {
	case predicate.InSet:
		return x.InSet(f.column, c.Set)
	case predicate.Like:
		return x.Like(f.column, c.Pattern)
	}
	return nil, false, nil
}

func (f *fixture) matching(condition predicate.Condition) (rows []int64) {
	set, isSet := condition.(predicate.InSet)
	like, isLike := condition.(predicate.Like)
	for row, v := range f.values {
		if isSet && set.Set.Contains(v) || isLike && !v.Null && like.Pattern.Match([]byte(v.Text)) {
			rows = append(rows, int64(row))
		}
	}
	return rows
}

// check fails if the index leaves out a matching row, and returns how many it names, or -1 if it stands aside.
func (f *fixture) check(x *Index, condition predicate.Condition) int {
	f.Helper()
	spans, answered, err := f.askFor(x, condition)
	if err != nil {
		f.Fatal(err)
	}
	if !answered {
		return -1
	}
	rows := rowsOf(spans)
	if !slices.IsSorted(rows) {
		f.Fatalf("spans out of order: %v", spans)
	}
	for _, row := range f.matching(condition) {
		if _, found := slices.BinarySearch(rows, row); !found {
			f.Fatalf("%s: row %d, %+v, is left out for %+v", f.column.Type, row, f.values[row], condition)
		}
	}
	return len(rows)
}

func rowsOf(spans []Span) (rows []int64) {
	for _, span := range spans {
		for row := span.Start; row < span.End; row++ {
			rows = append(rows, row)
		}
	}
	return rows
}

func between(t types.Type, low, high types.Value) predicate.Condition {
	return predicate.InSet{Set: predicate.Set{Type: t, Ranges: []predicate.Range{{Low: low, High: high}}}}
}

type countingReader struct {
	io.ReaderAt
	reads int
}

func (r *countingReader) ReadAt(dst []byte, offset int64) (int, error) {
	r.reads++
	return r.ReaderAt.ReadAt(dst, offset)
}
