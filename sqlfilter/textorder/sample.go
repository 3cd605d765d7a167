package textorder

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// LongestSampled is the most bytes that a value of a Sample has.
const LongestSampled = 256

// Sample is some of the distinct values of text. It is immutable.
type Sample struct {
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

// Misleads judges the sample once, since a path is bound anew at each lookup.
func (s *Sample) Misleads() bool {
	s.judged.Do(func() { s.misordered = SurveyOf(s).misordered() })
	return s.misordered
}

func (s *Sample) RowsOf(value int) int64 {
	if s.Rows == nil {
		return 0
	}
	return s.Rows[value]
}

func Merge(samples ...*Sample) *Sample {
	const mostValues = 4096
	merged, rows, counted := &Sample{}, map[string]int64{}, true
	for _, s := range samples {
		step := len(s.Values)*len(samples)/mostValues + 1
		for i := 0; i < len(s.Values); i += step {
			rows[s.Values[i]] += s.RowsOf(i)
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
