package views_test

import (
	"fmt"
	"testing"

	"example.com/tablefs/views/vfs"
)

// BenchmarkLookup is the tree's share of a point query: all but reading rows.
func BenchmarkLookup(b *testing.B) {
	f := openFixture(b, b.TempDir())
	defer f.close()
	f.must(f.send("a.csv", sales))
	for b.Loop() {
		f.must(f.lookup("t/query/amount=7/out.csv").(vfs.File).Close())
	}
}

// BenchmarkSmallDrop includes the syncs. A name sent again is also compared
// with its earlier loads.
func BenchmarkSmallDrop(b *testing.B) {
	for kind, names := range map[string]int{"new name": 1 << 30, "same name": 1} {
		b.Run(kind, func(b *testing.B) {
			f := openFixture(b, b.TempDir())
			defer f.close()
			for i := 0; b.Loop(); i++ {
				f.must(f.send(fmt.Sprintf("%d.csv", i%names), fmt.Sprintf("city,amount\nParis,%d\n", i)))
			}
		})
	}
}
