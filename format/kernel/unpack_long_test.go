package kernel

import (
	"testing"

	"github.com/parquet-go/bitpack/unsafecast"
	"pgregory.net/rapid"
)

func TestLongUnpackingAgreesWithItsTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 100).Draw(t, "n")
		p := Packing{Bits: unsafecast.Slice[byte](intsOfAnySize(t, n+8)), Base: rapid.Int64().Draw(t, "base"), Step: 1}
		for p.Width = 33; p.Width <= 64; p.Width++ {
			agree(t, "Unpack", func() (r [100]int64) { p.Unpack(r[:n]); return r })
		}
	})
}
