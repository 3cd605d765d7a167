package segment_test

import (
	"slices"
	"testing"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/segment/verify"
)

// overwritten returns a table without retention whose first load only version 1 shows.
func overwritten(fsys disk.FS) (t *segment.Table, oldFile string) {
	t = must(must(openSmall(fsys, dirs.Options{Create: true})).CreateTable(ctx, "t", oneColumn, map[string]string{manifest.RetentionProperty: "0"}))
	var txs []segment.Write
	for _, rows := range [][]int64{{1, 2}, {3, 4}} {
		tx := must(staged(t, "a", rows...))
		tx.Overwrite = true
		check(t.Apply(ctx, tx))
		closeStages(tx)
		txs = append(txs, tx)
	}
	for _, tx := range txs {
		tx.Base.Close()
	}
	return t, t.Dir.IndexPath(txs[1].Base.Segments()[0].Key)
}

func TestAHoldEndsWithItsLastHandleOrItsProcess(t *testing.T) {
	d := simdisk.New()
	table, oldFile := overwritten(d.Start(nil))
	stored := func() bool {
		must(reclaim.CleanTable(ctx, table, time.Hour))
		return d.Files()[oldFile] != nil
	}
	process := d.Start(nil)
	elsewhere := must(must(must(openSmall(process, dirs.Options{ReadOnly: true})).Table("t")).At(1))
	wantEqual(t, "held by another process", stored(), true)
	wantEqual(t, "its rows", must(readRows(elsewhere)), []int64{1, 2})

	later := must(table.Snapshot())
	defer later.Close()
	process.Kill()
	wantEqual(t, "held by a dead process and a later reader", stored(), false)

	d = simdisk.New()
	table, oldFile = overwritten(d.Start(nil))
	first, second := must(table.Snapshot()), must(table.Snapshot())
	first.Close()
	first.Close()
	wantEqual(t, "held after another handle was closed twice", stored(), true)
	second.Close()
	wantEqual(t, "held by nobody", stored(), false)
}

func TestCleanLeavesRunningLoadsAndFilesThatTheLogNeverHad(t *testing.T) {
	d := simdisk.New()
	process := d.Start(nil)
	table, _ := overwritten(process)
	stranger := table.Dir.DataPath(manifest.Key{Owner: 1, Serial: 1}, 0)
	check(disk.WriteFile(process, stranger, []byte("rows")))
	running := must(staged(table, "b", 5, 6))
	prepared := must(staged(table, "c", 7, 8))
	pending := must(table.Prepare(ctx, prepared))
	running.Base.Close()
	prepared.Base.Close()

	wantEqual(t, "deletes something", must(reclaim.CleanTable(ctx, openTable(d.Start(nil)), 0)).DataFiles > 0, true)
	pending.Commit()
	check(table.Apply(ctx, running))
	wantEqual(t, "rows", slices.Sorted(slices.Values(rowsOf(table))), []int64{3, 4, 5, 6, 7, 8})
	wantEqual(t, "the unknown file", string(d.Files()[stranger]), "rows")
	wantEqual(t, "problems", len(verify.Store(ctx, table.Store)), 0)
}

func TestALastingReaderKeepsOnlyWhatItCouldRead(t *testing.T) {
	d := simdisk.New()
	table, _ := overwritten(d.Start(nil))
	reader := must(must(must(openSmall(d.Start(nil), dirs.Options{ReadOnly: true})).Table("t")).At(1))
	defer reader.Close()
	var held []int64
	for range 30 {
		tx := must(staged(table, "a", 8, 9))
		tx.Overwrite = true
		check(table.Apply(ctx, tx))
		closeStages(tx)
		tx.Base.Close()
		held = append(held, must(reclaim.CleanTable(ctx, table, 0)).PinnedFiles)
	}
	wantEqual(t, "files held in the end", held[29], held[9])
	wantEqual(t, "rows", must(readRows(reader)), []int64{1, 2})
}
