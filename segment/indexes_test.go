package segment_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/verify"
)

var (
	treeIndex  = manifest.Index{Name: "tree", Column: 1, Kind: "btree"}
	bloomIndex = manifest.Index{Name: "filter", Column: 1, Kind: "bloom"}
)

// indexing gives the table exactly these indexes, with data for its rows.
func indexing(indexes ...manifest.Index) func(*segment.Store) error {
	return onTable(func(t *segment.Table) error {
		backfill := t.NewBackfill()
		defer backfill.Close()
		base, err := t.Snapshot()
		if err == nil {
			err = backfill.Build(ctx, base.Segments(), base.Schema(), indexes)
		}
		if err != nil {
			return err
		}
		return t.Apply(ctx, segment.Alter{Base: base, Indexes: append([]manifest.Index{}, indexes...), Backfill: backfill})
	})
}

func describeIndexes(snapshot *segment.Snapshot) string {
	sides := 0
	for _, s := range snapshot.Segments() {
		sides += len(s.Sides)
	}
	if sides+len(snapshot.Indexes()) == 0 {
		return ""
	}
	return fmt.Sprintf(" indexes:%d sides:%d", len(snapshot.Indexes()), sides)
}

func sidesOnDisk(d *simdisk.Disk) (n int) {
	for path := range d.Files() {
		if strings.HasSuffix(path, dirs.SideSuffix) {
			n++
		}
	}
	return n
}

func TestLoadsThatRaceWithIndexChanges(t *testing.T) {
	d := simdisk.New()
	s, table := newTable(d.Start(nil))
	indexes := func() string { return describeIndexes(must(table.Snapshot())) }
	early, late := must(staged(table, "a", 1, 2)), must(staged(table, "b", 3, 4))
	prepared := must(table.Prepare(ctx, early))
	check(indexing(treeIndex)(s))
	prepared.Commit()
	closeStages(early)
	wantEqual(t, "a load prepared before the index", indexes(), " indexes:1 sides:0")
	check(indexing(treeIndex)(s))
	wantEqual(t, "after catching up", indexes(), " indexes:1 sides:1")

	wantError(t, table.Apply(ctx, late), manifest.ErrSchemaChanged)
	late.Base = must(table.Snapshot())
	prepared = must(table.Prepare(ctx, late))
	check(indexing()(s))
	check(cleaning(s))
	wantEqual(t, "side files while a load is prepared", sidesOnDisk(d), 1)
	prepared.Commit()
	closeStages(late)
	check(cleaning(s))
	wantEqual(t, "after the drop", indexes(), "")
	wantEqual(t, "side files at the end", sidesOnDisk(d), 0)
	check(errors.Join(verify.Store(ctx, s)...))
}

func TestBackfillSurvivesACleanUpAndTheLossOfASegment(t *testing.T) {
	d := simdisk.New()
	s, table := newTable(d.Start(nil))
	check(errors.Join(load(table, "a", 1, 2), load(table, "b", 3, 4)))
	base, backfill := must(table.Snapshot()), table.NewBackfill()
	check(backfill.Build(ctx, base.Segments(), base.Schema(), []manifest.Index{treeIndex}))
	check(cleaning(must(openSmall(d.Start(nil), dirs.Options{}))))
	check(table.Apply(ctx, segment.Write{Remove: []uint64{base.Segments()[0].ID}}))
	check(table.Apply(ctx, segment.Alter{Base: base, Indexes: []manifest.Index{treeIndex}, Backfill: backfill}))
	backfill.Close()
	check(cleaning(s))
	wantEqual(t, "indexes", describeIndexes(must(table.Snapshot())), " indexes:1 sides:1")
	wantEqual(t, "side files", sidesOnDisk(d), 1)
	check(errors.Join(verify.Store(ctx, s)...))
}
