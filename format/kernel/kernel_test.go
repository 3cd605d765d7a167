package kernel

import (
	"math"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

// agree runs a kernel with AVX-512 and with AVX2, where the processor has them, and with neither.
func agree[T any](t *rapid.T, name string, run func() T) {
	hadWide, hadSIMD := simd.AVX512, simd.AVX2
	defer func() { simd.AVX512, simd.AVX2 = hadWide, hadSIMD }()
	wide := run()
	simd.AVX512 = false
	narrow := run()
	simd.AVX2 = false
	if plain := run(); !reflect.DeepEqual(wide, plain) || !reflect.DeepEqual(narrow, plain) {
		t.Fatalf("%s: AVX-512 gave %v, AVX2 %v, plain Go %v", name, wide, narrow, plain)
	}
}

func TestIntegerKernelsAgreeWithTheirTwins(t *testing.T) {
	anyInt := rapid.OneOf(rapid.Int64(), rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64, math.MaxUint32}))
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 300).Draw(t, "n")
		wide := rapid.SliceOfN(anyInt, n, n).Draw(t, "wide")
		narrow := rapid.SliceOfN(rapid.Uint32(), n, n).Draw(t, "narrow")
		a, b := anyInt.Draw(t, "a"), anyInt.Draw(t, "b")
		agree(t, "MinMax", func() (r [2]int64) { r[0], r[1] = MinMax(wide); return r })
		agree(t, "CountBelow", func() int { return CountBelow(wide, a) })
		agree(t, "Widen", func() (r [300]int64) { Widen(r[:], narrow, a, uint64(b)); return r })
		agree(t, "Narrow", func() (r [300]uint32) { Narrow(r[:], wide, a, uint64(n%64), uint32(b)); return r })
		agree(t, "MarkBetween64", func() (r [5]uint64) { MarkBetween64(r[:], wide, min(a, b), max(a, b)); return r })
		lo, hi := min(uint32(a), uint32(b)), max(uint32(a), uint32(b))
		agree(t, "MarkBetween32", func() (r [5]uint64) { MarkBetween32(r[:], narrow, lo, hi); return r })
	})
}

func TestQuotingAgreesWithItsTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := make([]byte, 400)
		for range rapid.IntRange(0, 8).Draw(t, "specials") {
			data[rapid.IntRange(0, 399).Draw(t, "at")] = rapid.SampledFrom([]byte(",\"\r\n;")).Draw(t, "byte")
		}
		var spans []vector.Span
		for range 40 {
			start := rapid.Uint32Range(0, 400).Draw(t, "start")
			spans = append(spans, vector.Span{Start: start, End: rapid.Uint32Range(start, 400).Draw(t, "end")})
		}
		agree(t, "ClassifyQuoting", func() (r [40]Quoting) { ClassifyQuoting(r[:], spans, data, ',', '"'); return r })
	})
}

func TestIndexAgreesWithItsTwin(t *testing.T) {
	letters := rapid.SampledFrom([]byte("abc"))
	rapid.Check(t, func(t *rapid.T) {
		text, needle := rapid.SliceOfN(letters, 60, 400).Draw(t, "text"), rapid.SliceOfN(letters, 0, 8).Draw(t, "needle")
		agree(t, "Index", func() int { return Index(text, needle) })
	})
}

func TestPrintingKernelsAgreeWithTheirTwins(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := make([]int64, 10_000)
		for i, other := 0, rapid.Int64Range(0, 9999).Draw(t, "other half"); i < len(values); i++ {
			values[i] = int64(i)*10_000 + (other+int64(i))%10_000
		}
		agree(t, "SpreadDigits", func() (r [10_000]uint64) { SpreadDigits(r[:], values); return r })

		var starts, ends []int
		next := 0
		for _, length := range rapid.SliceOfN(rapid.IntRange(1, 200), 1, 20).Draw(t, "lengths") {
			starts, ends, next = append(starts, next), append(ends, next+length), next+length+3
		}
		src := rapid.SliceOfN(rapid.Byte(), next+JoinPadding, next+JoinPadding).Draw(t, "text")
		agree(t, "JoinLines", func() []byte {
			dst := make([]byte, len(src))
			return dst[:JoinLines(dst, src, starts, ends)]
		})
	})
}
