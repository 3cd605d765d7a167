package kernel

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/vector"
)

func intsOfAnySize(t *rapid.T, n int) []int64 {
	random, shift := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.IntRange(0, 63).Draw(t, "shift")
	values := make([]int64, n)
	for i := range values {
		values[i] = int64(random.Uint64()) >> shift
	}
	values[random.IntN(n)] = -1 << 63 >> shift
	return values
}

func TestGroupKernelsAgreeWithTheirTwins(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, entries := rapid.IntRange(1, 300).Draw(t, "n"), rapid.IntRange(1, 20).Draw(t, "entries")
		xs, ys := intsOfAnySize(t, n), intsOfAnySize(t, n)
		mask, codes, narrow := make(vector.Mask, vector.MaskWords(n)), make([]int64, n), make([]uint32, n)
		for i, y := range ys {
			codes[i] = int64(uint64(y) % uint64(entries))
			if narrow[i] = uint32(codes[i]); y&1 != 0 {
				mask.Add(i)
			}
		}
		table, spans := make([]uint32, entries), make([]vector.Span, entries)
		for i := range table {
			table[i], spans[i] = uint32(7*i+1), vector.Span{Start: uint32(i), End: uint32(3 * i)}
		}
		agree(t, "RunningSum", func() (r [300]int64) { copy(r[:], xs); RunningSum(r[:n]); return r })
		agree(t, "ListRows", func() []uint32 { return ListRows([]uint32{}, mask) })
		agree(t, "SumGroups", func() GroupSums { return SumGroups(xs, narrow, &[3]int64{2, 0, 1 << 32}) })
		agree(t, "AppendDigit", func() (r [300]uint32) { copy(r[:], narrow); AppendDigit(r[:], xs, ys[0], uint32(n)); return r })
		agree(t, "Translate", func() (r [300]uint32) { Translate(r[:], narrow, table); return r })
		agree(t, "LookUpSpans", func() (r [300]vector.Span) { LookUpSpans(r[:], codes, spans); return r })
	})
}

func TestArithmeticReportsExactlyTheOverflows(t *testing.T) {
	operators := []struct {
		kernel func(out, xs, ys []int64) bool
		exact  func(z, x, y *big.Int) *big.Int
	}{{Add, (*big.Int).Add}, {Subtract, (*big.Int).Sub}, {Multiply, (*big.Int).Mul}}
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 300).Draw(t, "n")
		xs, ys, out := intsOfAnySize(t, n), intsOfAnySize(t, n), make([]int64, n)
		for o, op := range operators {
			agree(t, "arithmetic", func() bool {
				reported, fits := op.kernel(out, xs, ys), true
				for i := range xs {
					exact := op.exact(new(big.Int), big.NewInt(xs[i]), big.NewInt(ys[i]))
					if fits = fits && exact.IsInt64(); exact.IsInt64() && exact.Int64() != out[i] {
						t.Fatalf("operator %d gave %d for %d and %d", o, out[i], xs[i], ys[i])
					}
				}
				if reported != fits {
					t.Fatalf("operator %d reported %v", o, reported)
				}
				return reported
			})
		}
	})
}

func TestUnpackingAgreesWithItsTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for width := range 65 {
			n := 1 + random.IntN(300)
			p := Packing{Bits: make([]byte, (n*width+7)/8+64), Width: width, Base: int64(random.Uint64()), Step: random.Uint64() >> (28 + random.IntN(36))}
			for i := range p.Bits {
				p.Bits[i] = byte(random.Uint32())
			}
			var rows []uint32
			for row, gap := 0, 1+random.IntN(8); row < n; row += 1 + random.IntN(gap) {
				rows = append(rows, uint32(row))
			}
			if random.IntN(4) == 0 {
				random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			}
			agree(t, "Unpack", func() (r [300]int64) { p.Unpack(r[:n]); return r })
			agree(t, "Pick", func() (r [300]int64) { p.Pick(r[:], rows); return r })
			a, b := random.Uint32()>>max(32-width, 0), random.Uint32()>>max(32-width, 0)
			agree(t, "MarkOffsets", func() (r [5]uint64) { p.MarkOffsets(r[:], n, min(a, b), max(a, b)); return r })
		}
	})
}
