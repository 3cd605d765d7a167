package segment

import (
	"fmt"
	"testing"

	"example.com/tablefs/internal/disk/simdisk"
)

// BenchmarkAgedTable shows that compacted loads cost nothing afterwards.
func BenchmarkAgedTable(b *testing.B) {
	for _, loads := range []int{1, 20_000} {
		d := simdisk.New()
		s := must(Open(storeDir, Options{Create: true, FS: d.Start(nil)}))
		table := must(s.CreateTable(ctx, "t", oneColumn, nil))
		for range loads {
			check(load(table, "a", 1))
		}
		check(compactSegments(table, latest(table).AllSegments()))
		st := must(table.read())
		for _, step := range []struct {
			name string
			run  func()
		}{
			{"open", func() { latest(openTable(d.Start(nil))).Close() }},
			{"checkpoint", func() { encode(st.checkpoint().code) }},
			{"snapshot", func() { table.snapshotOf(st).Segments() }},
			{"commit", func() {
				st.clone().commit(&change{add: []*Segment{{ID: st.nextID, Load: st.nextID, Rows: 1}}}, st.time)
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
