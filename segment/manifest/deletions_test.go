package manifest

import (
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"pgregory.net/rapid"

	"example.com/tablefs/segment/internal/codec"
)

func drawRows(t *rapid.T) RowSets {
	rows := RowSet{}
	for _, load := range rapid.SliceOfN(rapid.SampledFrom([]uint64{1, 2, 3, 255, 256, 257, 511, 1024, 1 << 40}), 0, 5).Draw(t, "loads") {
		first, step := rapid.Uint64Range(0, 70).Draw(t, "first"), rapid.Uint64Range(1, 2).Draw(t, "step")
		for i := range rapid.Uint64Range(1, 2*packedRows).Draw(t, "rows") {
			rows.Add(load, first+i*step)
		}
	}
	return rows.List()
}

func wantSets(t *rapid.T, what string, got, want RowSets) {
	if len(got) != len(want) || len(got.minus(want))+len(want.minus(got)) > 0 {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestDeletionsMatchPlainSets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var d Deletions
		var plain RowSets
		for range 8 {
			undeleted, deleted, earlier, earlierPlain := drawRows(t), drawRows(t), d, plain
			d, plain = d.edited(undeleted, deleted), plain.minus(undeleted).plus(deleted)
			wantSets(t, "added", d.Beyond(earlier, anyLoad), plain.minus(earlierPlain))
			wantSets(t, "taken away", earlier.Beyond(d, anyLoad), earlierPlain.minus(plain))
			wantSets(t, "among", d.Among(undeleted), undeleted.minus(undeleted.minus(plain)))
			some := roaring64.BitmapOf(2, 256, 511)
			if wantSets(t, "within", d.Within(some), plain.Within(some)); d.CountIn(some) != plain.Within(some).Count() || d.AnyIn(some) != (d.CountIn(some) > 0) {
				t.Fatalf("counted %d rows in %v", d.CountIn(some), plain.Within(some))
			}
			finder := d.Finder()
			for ordinal := range uint64(200) {
				for _, l := range undeleted.plus(plain) {
					if finder.Has(l.Load, ordinal) != plain.Has(l.Load, ordinal) {
						t.Fatalf("row %d of load %d in %v", ordinal, l.Load, plain)
					}
				}
			}
		}
		for _, format := range []uint32{1, leavesFormat} {
			var read Deletions
			if err := codec.Decode("", codec.Encode(func(c *codec.Coder) { d.code(c, format) }), func(c *codec.Coder) { read.code(c, format) }); err != nil {
				t.Fatal(err)
			}
			wantSets(t, "read back", read.Beyond(Deletions{}, anyLoad), plain)
		}
	})
}
