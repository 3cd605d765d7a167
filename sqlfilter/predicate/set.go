package predicate

import (
	"math"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
)

func PointSet(t types.Type, v types.Value) Set {
	return Set{Type: t, Ranges: []Range{{Low: v, High: v}}}
}

// Set is a set of values of one type.
type Set struct {
	Type   types.Type
	Ranges []Range // in order, neither overlapping nor touching
	Null   bool    // null is in the set
}

// Range is the values from Low to High. It is closed at both ends, except that
// text has no greatest value and no value just below another: so in a range of
// text a null High means no upper end, and Open leaves High itself out.
type Range struct {
	Low, High types.Value
	Open      bool
}

// Interval is the values from start up to but not including end, which is the
// form in which sets combine. Null, ordered after every value, ends the type.
type Interval struct{ Start, End types.Value }

var (
	Infinity   = types.FloatValue(math.Inf(1))
	NotANumber = types.FloatValue(math.NaN())
)

func Least(t types.Type) types.Value {
	if t.IsText() {
		return types.Value{}
	}
	value, _ := t.Bounds()
	return value
}

// Successor returns the least value above v, or null if there is none.
func Successor(t types.Type, v types.Value) types.Value {
	if t.IsText() {
		return types.Value{Text: v.Text + "\x00"}
	}
	switch _, greatest := t.Bounds(); {
	case v == greatest:
		return types.NullValue
	case t.Kind == types.Double && v == Infinity:
		return NotANumber
	}
	next, _ := v.Int128().Add(types.Int128Of(1))
	return next.Value()
}

func (i Interval) asRange(t types.Type) Range {
	switch {
	case t.IsText():
		text, closed := strings.CutSuffix(i.End.Text, "\x00")
		return Range{i.Start, types.Value{Null: i.End.Null, Text: text}, !closed}
	case i.End.Null:
		_, greatest := t.Bounds()
		return Range{Low: i.Start, High: greatest}
	case t.Kind == types.Double && i.End == NotANumber:
		return Range{Low: i.Start, High: Infinity}
	}
	last, _ := i.End.Int128().Sub(types.Int128Of(1))
	return Range{Low: i.Start, High: last.Value()}
}

func (s Set) intervals() []Interval {
	intervals := make([]Interval, len(s.Ranges))
	for i, r := range s.Ranges {
		if intervals[i] = (Interval{r.Low, r.High}); !r.Open {
			intervals[i].End = Successor(s.Type, r.High)
		}
	}
	return intervals
}

// NewSet takes intervals in any order, empty and overlapping ones included.
func NewSet(t types.Type, intervals ...Interval) Set {
	intervals = slices.DeleteFunc(intervals, func(i Interval) bool { return types.Compare(i.Start, i.End) >= 0 })
	slices.SortFunc(intervals, func(a, b Interval) int { return types.Compare(a.Start, b.Start) })
	set := Set{Type: t}
	for i := 0; i < len(intervals); {
		merged := intervals[i]
		for i++; i < len(intervals) && types.Compare(intervals[i].Start, merged.End) <= 0; i++ {
			if types.Compare(intervals[i].End, merged.End) > 0 {
				merged.End = intervals[i].End
			}
		}
		set.Ranges = append(set.Ranges, merged.asRange(t))
	}
	return set
}

// Complement returns everything that s lacks, null included.
func (s Set) Complement() Set {
	gaps := []Interval{{Least(s.Type), types.NullValue}}
	for i, taken := range s.intervals() {
		gaps[i].End = taken.Start
		gaps = append(gaps, Interval{taken.End, types.NullValue})
	}
	rest := NewSet(s.Type, gaps...)
	rest.Null = !s.Null
	return rest
}

func Union(sets ...Set) Set {
	var intervals []Interval
	for _, set := range sets {
		intervals = append(intervals, set.intervals()...)
	}
	all := NewSet(sets[0].Type, intervals...)
	all.Null = slices.ContainsFunc(sets, func(s Set) bool { return s.Null })
	return all
}

func Intersection(sets ...Set) Set {
	lacking := make([]Set, len(sets))
	for i, set := range sets {
		lacking[i] = set.Complement()
	}
	return Union(lacking...).Complement()
}

func (s Set) Empty() bool { return len(s.Ranges) == 0 && !s.Null }

func (r *Range) endsBefore(v types.Value) bool {
	order := types.Compare(r.High, v)
	return order < 0 || order == 0 && r.Open
}

// reaching returns the first range that does not end before v, or nil.
func (s Set) reaching(v types.Value) *Range {
	low, high := 0, len(s.Ranges)
	for low < high {
		if middle := (low + high) / 2; s.Ranges[middle].endsBefore(v) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low == len(s.Ranges) {
		return nil
	}
	return &s.Ranges[low]
}

// Contains reports whether v, which may be null, is in the set.
func (s Set) Contains(v types.Value) bool {
	if v.Null {
		return s.Null
	}
	return s.Overlaps(v, v)
}

// ContainsInt is Contains for a value that is stored as an int64.
func (s Set) ContainsInt(x int64) bool {
	low, high := 0, len(s.Ranges)
	for low < high {
		middle := (low + high) / 2
		switch r := &s.Ranges[middle]; {
		case r.High.High < 0 || r.High.High == 0 && r.High.Int < x:
			low = middle + 1
		case r.Low.High > 0 || r.Low.High == 0 && r.Low.Int > x:
			high = middle
		default:
			return true
		}
	}
	return false
}

// ContainsText is Contains for text, without copying it.
func (s Set) ContainsText(text []byte) bool {
	low, high := 0, len(s.Ranges)
	for low < high {
		middle := (low + high) / 2
		switch r := &s.Ranges[middle]; {
		case string(text) < r.Low.Text:
			high = middle
		case r.High.Null || string(text) < r.High.Text || !r.Open && string(text) == r.High.Text:
			return true
		default:
			low = middle + 1
		}
	}
	return false
}

// Overlaps reports whether any value from lowest to highest is in the set. A
// null highest stands for no upper bound.
func (s Set) Overlaps(lowest, highest types.Value) bool {
	r := s.reaching(lowest)
	return r != nil && types.Compare(r.Low, highest) <= 0
}

// Covers reports whether every value from lowest to highest is in the set.
func (s Set) Covers(lowest, highest types.Value) bool {
	r := s.reaching(highest)
	return r != nil && types.Compare(r.Low, lowest) <= 0
}

// Points lists the set's values other than null, if they are few enough to look
// up one by one. Neighbours share a range, so IN (1,2,3) must still count.
func (s Set) Points() ([]types.Value, bool) {
	const longestRun = 64
	var points []types.Value
	for _, r := range s.Ranges {
		if s.Type.IsText() && r.Low != r.High {
			return nil, false
		}
		for v, n := r.Low, 0; !r.endsBefore(v); v, n = Successor(s.Type, v), n+1 {
			if n == longestRun {
				return nil, false
			}
			points = append(points, v)
		}
	}
	return points, true
}
