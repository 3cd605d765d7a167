package loader_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/loader"
)

// loadWithin loads a file under a limit, checks that all of that is free afterwards, and counts scratch files.
func loadWithin(t *testing.T, limit int64, name, content string) (loaded *table, scratches int, err error) {
	loaded = new(table)
	request := loaded.request(sourceOf(content))
	request.Name, request.Budget = name, memory.NewBudget(limit)
	request.Scratch = func() (disk.File, error) {
		scratches++
		return disk.Unnamed(t.TempDir())
	}
	result, err := loader.Load(t.Context(), request)
	if err == nil {
		loaded.accept(result)
	}
	if spare := request.Budget.Spare; !spare.TryReserve(spare.Limit()) {
		t.Error("the load kept some spare memory")
	}
	return loaded, scratches, err
}

func TestSharedTextSpills(t *testing.T) {
	sheet, want := sheetRows{{"note"}}, [][]string{}
	for i := range 1000 {
		note := fmt.Sprint("note ", i, strings.Repeat("é", i))
		sheet, want = append(sheet, []any{note}), append(want, []string{note})
	}
	content := string(workbookOf(t, sheet))
	for limit, spills := range map[int64]bool{1 << 20: true, 1 << 30: false} {
		loaded, scratches, err := loadWithin(t, limit, "a.xlsx", content)
		must(t, err)
		if same := slices.EqualFunc(loaded.rows(t), want, slices.Equal); !same || scratches > 0 != spills {
			t.Errorf("in %d bytes: %d scratch files, same rows: %v", limit, scratches, same)
		}
	}
}

func TestZstdWindowMustFitMemory(t *testing.T) {
	var file bytes.Buffer
	encoder, err := zstd.NewWriter(&file, zstd.WithWindowSize(32<<20))
	must(t, err)
	_, err = encoder.Write([]byte("n\n" + strings.Repeat("12345\n", 100_000)))
	must(t, err)
	must(t, encoder.Close())
	_, _, err = loadWithin(t, 64<<20, "a.csv.zst", file.String())
	if fault.KindOf(err) != fault.TooLarge || !strings.Contains(err.Error(), "--memory") {
		t.Errorf("under a small limit: %v", err)
	}
	loaded, _, err := loadWithin(t, 1<<30, "a.csv.zst", file.String())
	if must(t, err); len(loaded.rows(t)) != 100_000 {
		t.Errorf("%d rows", len(loaded.rows(t)))
	}
}
