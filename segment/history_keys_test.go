package segment_test

import (
	"fmt"
	"testing"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/internal/commitlog"
)

func TestLoadsAreFoundInHistoryFilesOfEitherVersion(t *testing.T) {
	const name = "Export (1).csv"
	for _, old := range []bool{false, true} {
		process := simdisk.New().Start(nil)
		_, table := newTable(process)
		check(load(table, name, 1))
		generation := must(table.Read()).Generation
		check(table.Log.EndGeneration(ctx))
		if a := must(table.Log.Archives.Archive(generation)); old {
			entries := must(table.Log.Archives.Entries(a))
			a.Keys = []uint32{uint32(xxh3.HashString(name))}
			check(disk.WriteFile(table.Dir.FS, table.Dir.HistoryPath(generation)+".new", commitlog.EncodeArchive(a, entries)))
			check(table.Dir.FS.Rename(table.Dir.HistoryPath(generation)+".new", table.Dir.HistoryPath(generation)))
		}
		reopened := openTable(process)
		var found []string
		for named, err := range history.LoadsNamed(reopened, "export.csv.gz") {
			for twin, err := range history.LoadsOfContent(reopened, must(named, err).Hash) {
				found = append(found, must(twin, err).File)
			}
		}
		wantEqual(t, fmt.Sprint("old keys: ", old), found, []string{name})
		steps := recordSteps(process, func() {
			for found, err := range history.LoadsNamed(reopened, "new.csv") {
				t.Errorf("a new name gave %v, %v", found, err)
			}
		})
		wantEqual(t, "reads for a new name", countSteps(steps, "", ".history"), 0)
	}
}
