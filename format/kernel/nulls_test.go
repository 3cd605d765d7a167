package kernel

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/vector"
)

func TestDropNullsDropsExactlyTheNulls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nulls := rapid.SliceOfN(rapid.Bool(), 1, 100).Draw(t, "nulls")
		values, want := intsOfAnySize(t, len(nulls)), []int64{}
		for i, null := range nulls {
			if !null {
				want = append(want, values[i])
			}
			if i < 64 && vector.FlagWord(nulls)>>i&1 == 1 != null {
				t.Fatalf("flag %d is wrong in %b", i, vector.FlagWord(nulls))
			}
		}
		agree(t, "DropNulls", func() []int64 { return DropNulls(nil, values, nulls) })
		if got := DropNulls(nil, values, nulls); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestMarkEmptyFindsTheEmptySpans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := vector.Vector{Nulls: rapid.SliceOfN(rapid.Bool(), 0, 100).Draw(t, "empty")}
		spans, got := make([]vector.Span, len(want.Nulls)), make([]bool, len(want.Nulls))
		for i, empty := range vector.Bits(want.Nulls) {
			spans[i] = vector.Span{Start: uint32(i), End: uint32(i + 1 - int(empty))}
		}
		agree(t, "MarkEmpty", func() bool {
			if n := MarkEmpty(got, spans); n != want.CountNulls() || !slices.Equal(got, want.Nulls) {
				t.Fatalf("found %d in %v", n, got)
			}
			return true
		})
	})
}
