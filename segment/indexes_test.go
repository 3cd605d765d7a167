package segment

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"example.com/tablefs/format"
	"example.com/tablefs/internal/disk/simdisk"
)

var (
	treeIndex  = Index{"tree", 1, "btree"}
	bloomIndex = Index{"filter", 1, "bloom"}
)

// indexing gives the table exactly these indexes, with data for its rows.
func indexing(indexes ...Index) func(*Store) error {
	return onTable(func(t *Table) error {
		backfill := t.NewBackfill()
		defer backfill.Close()
		base, err := t.Snapshot()
		if err == nil {
			err = backfill.Build(ctx, base, indexes)
		}
		if err != nil {
			return err
		}
		return t.Apply(ctx, Transaction{Base: base, Indexes: append([]Index{}, indexes...), Backfill: backfill})
	})
}

func describeIndexes(snapshot *Snapshot) string {
	sides := 0
	for _, s := range snapshot.Segments() {
		sides += len(s.sides)
	}
	if sides+len(snapshot.Indexes()) == 0 {
		return ""
	}
	return fmt.Sprintf(" indexes:%d sides:%d", len(snapshot.Indexes()), sides)
}

func sidesOnDisk(d *simdisk.Disk) (n int) {
	for path := range d.Files() {
		if strings.HasSuffix(path, sideSuffix) {
			n++
		}
	}
	return n
}

func TestAttachmentOutlivesItsSegment(t *testing.T) {
	d := simdisk.New()
	s, table := newTable(d.Start(nil))
	tx := must(staged(table, "a", 1))
	check(tx.Loads[0].Stage.Attach("note", func(out io.Writer, file *format.File) error {
		_, err := fmt.Fprint(out, file.Rows(), " row")
		return err
	}))
	check(table.Apply(ctx, tx))
	closeStages(tx)
	segment := must(openTable(d.Start(nil)).Snapshot()).Segments()[0]
	check(table.Apply(ctx, Transaction{Remove: []uint64{segment.ID}}))
	check(cleaning(s))
	wantEqual(t, "the part", string(must(io.ReadAll(must(segment.Side("note")).Part(0)))), "1 row")
	wantEqual(t, "another name", must(segment.Side("other")) == nil, true)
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

	wantError(t, table.Apply(ctx, late), ErrSchemaChanged)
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
	check(errors.Join(s.Check(ctx)...))
}

func TestBackfillSurvivesACleanUpAndTheLossOfASegment(t *testing.T) {
	d := simdisk.New()
	s, table := newTable(d.Start(nil))
	check(errors.Join(load(table, "a", 1, 2), load(table, "b", 3, 4)))
	base, backfill := must(table.Snapshot()), table.NewBackfill()
	check(backfill.Build(ctx, base, []Index{treeIndex}))
	check(cleaning(must(openSmall(d.Start(nil), Options{}))))
	check(table.Apply(ctx, Transaction{Remove: []uint64{base.Segments()[0].ID}}))
	check(table.Apply(ctx, Transaction{Base: base, Indexes: []Index{treeIndex}, Backfill: backfill}))
	backfill.Close()
	check(cleaning(s))
	wantEqual(t, "indexes", describeIndexes(must(table.Snapshot())), " indexes:1 sides:1")
	wantEqual(t, "side files", sidesOnDisk(d), 1)
	check(errors.Join(s.Check(ctx)...))
}
