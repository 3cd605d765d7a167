package segment_test

import (
	"fmt"
	"testing"

	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
)

// BenchmarkAgedTable shows that compacted loads cost nothing afterwards.
func BenchmarkAgedTable(b *testing.B) {
	for _, loads := range []int{1, 20_000} {
		d := simdisk.New()
		s := must(segment.Open(ctx, storeDir, dirs.Options{Create: true, FS: d.Start(nil)}))
		table := must(s.CreateTable(ctx, "t", oneColumn, nil))
		for range loads {
			check(load(table, "a", 1))
		}
		check(compactSegments(table, latest(table).AllSegments()))
		st := must(table.Read())
		for _, step := range []struct {
			name string
			run  func()
		}{
			{"open", func() { latest(openTable(d.Start(nil))).Close() }},
			{"checkpoint", func() { codec.Encode(st.Checkpoint().Code) }},
			{"snapshot", func() { must(table.At(st.Version - 1)).Segments() }},
			{"commit", func() {
				st.Clone().Commit(&manifest.Change{Add: []*manifest.Segment{{ID: st.NextID, Load: st.NextID, Rows: 1}}}, st.Time)
			}},
		} {
			b.Run(fmt.Sprint(step.name, "/", loads), func(b *testing.B) {
				for b.Loop() {
					step.run()
				}
			})
		}
	}
}
