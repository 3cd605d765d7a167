package disk_test

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/tablefs/internal/disk"
)

func TestHolderIsFoundByWhatItHolds(t *testing.T) {
	fsys, held, free := disk.OS{}, t.TempDir(), t.TempDir()
	file, err := fsys.Open(held, disk.Read)
	ok(t, err)
	defer disk.Release(file)
	want := func(path string, claim int64, want bool) {
		t.Helper()
		process, found := fsys.Holder(path, claim)
		if found != want || found && process != (disk.Process{PID: os.Getpid(), Program: filepath.Base(os.Args[0])}) {
			t.Errorf("the holder of %d on %s: %v, %v", claim, path, process, found)
		}
	}
	ok(t, file.Claim(1<<62))
	want(held, 1<<62, true)
	want(held, 1<<62+1, false)
	want(held, disk.TheLock, false)
	_, err = file.TryLock()
	ok(t, err)
	want(held, disk.TheLock, true)
	want(held, 7, false)
	want(free, disk.TheLock, false)
}
