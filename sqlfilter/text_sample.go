package sqlfilter

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// LongestSampled is the most bytes that a value of a TextSample has.
const LongestSampled = 256

// TextSample is some of the distinct values of text. It is immutable.
type TextSample struct {
	Name   string   // of the column
	Values []string // sorted
	Long   int      // how many more were met that are too long to keep
	// Rows estimates how many rows have each of Values, and OtherRows how many have another. Rows is nil if nothing was counted.
	Rows      []int64
	OtherRows int64
	// OnceTyped says that the text was stored as another type, or would be but for a few values.
	OnceTyped bool
	Odd       string // one of those few, if the loader noted it

	judged     sync.Once
	misordered bool
}

// misleads judges the sample once, since a path is bound anew at each lookup.
func (s *TextSample) misleads() bool {
	s.judged.Do(func() { s.misordered = surveyOf(s).misordered() })
	return s.misordered
}

// Sampler takes a sample when it is first needed, since that may read pages.
type Sampler func() (*TextSample, error)

// Stored returns the sampler of a table's column, given a way to sample what is stored.
// It is nil if the column holds no text, or if declaring it has asked for the order of text.
func Stored(column types.Column, sample func(types.Column) (*TextSample, error)) Sampler {
	if !holdsText(column.Type) || column.Hidden() || column.Chosen() {
		return nil
	}
	return func() (*TextSample, error) {
		stored, err := sample(column)
		// An outline has no rows, and binding to one must not depend on them.
		if err != nil || column.Odd == "" || len(stored.Values) == 0 {
			return stored, err
		}
		return mergeSamples(stored, &TextSample{Values: []string{column.Odd}, OnceTyped: true, Odd: column.Odd}), nil
	}
}

func holdsText(t types.Type) bool { return t.IsString() || t.IsNested() }

// SamplerOf returns the sampler of a column that takes the values of some expressions, or nil if no stored text reaches it.
func SamplerOf(exprs ...Expr) Sampler {
	exprs = slices.DeleteFunc(slices.Clone(exprs), func(expr Expr) bool { return !hasSample(expr) })
	if len(exprs) == 0 {
		return nil
	}
	return sync.OnceValues(func() (*TextSample, error) { return sampleOf(exprs...) })
}

// hasSample reports whether an expression is made of stored text, whose order nobody has asked for.
func hasSample(expr Expr) bool {
	switch expr := expr.(type) {
	case *ColumnRef:
		return expr.Sample != nil
	case *operation:
		return holdsText(expr.typ) && slices.ContainsFunc(expr.operands, hasSample)
	}
	return false
}

func sampleOf(exprs ...Expr) (*TextSample, error) {
	var samples []*TextSample
	for _, expr := range exprs {
		if !hasSample(expr) {
			continue
		}
		sample, err := sampleOne(expr)
		if err != nil {
			return nil, err
		}
		samples = append(samples, sample)
	}
	if len(samples) == 1 {
		return samples[0], nil
	}
	return mergeSamples(samples...), nil
}

func sampleOne(expr Expr) (*TextSample, error) {
	o, computed := expr.(*operation)
	switch columns := Refs(expr); {
	case !computed:
		return columns[0].Sample()
	case len(columns) == 1:
		return sampleThrough(o, columns[0])
	case o.choose != nil || o.picks:
		return sampleOf(o.operands...)
	}
	// The samples of several operands are not of the same rows, so nothing can be computed from them.
	varying := slices.DeleteFunc(slices.Clone(o.operands), func(operand Expr) bool { return len(Columns(operand)) == 0 })
	if len(varying) > 1 {
		return &TextSample{}, nil
	}
	return sampleThrough(o, varying[0])
}

// sampleThrough computes an expression over the sample of its only input. It goes
// a value at a time, so that one which fails or grows vast costs no others.
func sampleThrough(expr, input Expr) (*TextSample, error) {
	s, err := sampleOf(input)
	if err != nil {
		return nil, err
	}
	column := &ColumnRef{Column: types.Column{Type: input.Type()}}
	expr = Replace(expr, func(part Expr) Expr {
		if Same(part, input) {
			return column
		}
		return nil
	})
	const mostLong = 16
	var e Evaluator
	results := &TextSample{Name: s.Name, OnceTyped: s.OnceTyped, OtherRows: s.OtherRows}
	for i, value := range s.Values {
		out, err := e.Eval(expr, &vector.Batch{Rows: 1, Columns: []*vector.Vector{vector.Of(input.Type(), types.Value{Text: value})}})
		switch {
		case err != nil || out.IsNull(0):
		case len(out.Bytes(0)) <= LongestSampled:
			results.Values = append(results.Values, string(out.Bytes(0)))
			if s.Rows != nil {
				results.Rows = append(results.Rows, s.Rows[i])
			}
		case results.Long == mostLong:
			return &TextSample{}, nil
		default:
			results.Long++
			results.OtherRows += s.rowsOf(i)
		}
	}
	return mergeSamples(results), nil
}

func (s *TextSample) rowsOf(value int) int64 {
	if s.Rows == nil {
		return 0
	}
	return s.Rows[value]
}

func mergeSamples(samples ...*TextSample) *TextSample {
	const mostValues = 4096
	merged, rows, counted := &TextSample{}, map[string]int64{}, true
	for _, s := range samples {
		step := len(s.Values)*len(samples)/mostValues + 1
		for i := 0; i < len(s.Values); i += step {
			rows[s.Values[i]] += s.rowsOf(i)
		}
		counted = counted && step == 1 && len(s.Rows) == len(s.Values)
		merged.Long, merged.OtherRows = merged.Long+s.Long/step, merged.OtherRows+s.OtherRows
		merged.Name, merged.Odd = cmp.Or(merged.Name, s.Name), cmp.Or(merged.Odd, s.Odd)
		merged.OnceTyped = merged.OnceTyped || s.OnceTyped
	}
	merged.Values = slices.Sorted(maps.Keys(rows))
	if counted {
		for _, value := range merged.Values {
			merged.Rows = append(merged.Rows, rows[value])
		}
	}
	return merged
}
