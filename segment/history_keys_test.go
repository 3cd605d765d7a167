package segment

import (
	"fmt"
	"testing"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
)

func TestLoadsAreFoundInHistoryFilesOfEitherVersion(t *testing.T) {
	const name = "Export (1).csv"
	for _, old := range []bool{false, true} {
		process := simdisk.New().Start(nil)
		_, table := newTable(process)
		check(load(table, name, 1))
		generation := must(table.read()).generation
		check(table.endGeneration(ctx))
		if a := must(table.archive(generation)); old {
			entries := must(table.archivedEntries(generation, a))
			a.keys = []uint32{uint32(xxh3.HashString(name))}
			check(disk.WriteFile(table.store.fsys, table.historyPath(generation)+".new", a.encode(entries)))
			check(table.store.fsys.Rename(table.historyPath(generation)+".new", table.historyPath(generation)))
		}
		reopened := openTable(process)
		var found []string
		for named, err := range reopened.LoadsNamed("export.csv.gz") {
			for twin, err := range reopened.LoadsOfContent(must(named, err).Hash) {
				found = append(found, must(twin, err).File)
			}
		}
		wantEqual(t, fmt.Sprint("old keys: ", old), found, []string{name})
		steps := recordSteps(process, func() {
			for found, err := range reopened.LoadsNamed("new.csv") {
				t.Errorf("a new name gave %v, %v", found, err)
			}
		})
		wantEqual(t, "reads for a new name", countSteps(steps, "", ".history"), 0)
	}
}
