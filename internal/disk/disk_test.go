package disk_test

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestClaimsEndWithTheirFile(t *testing.T) {
	for _, fsys := range []disk.FS{disk.OS{}, simdisk.New().Start(nil)} {
		dir := filepath.Join(t.TempDir(), "a", "b")
		ok(t, disk.MakeDirs(fsys, dir))
		owner, err := fsys.Open(dir, disk.Read)
		ok(t, err)
		other, err := fsys.Open(dir, disk.Read)
		ok(t, err)
		want := func(n int64, want bool) {
			t.Helper()
			if got, err := other.Claimed(n); got != want || err != nil {
				t.Errorf("%T: Claimed(%d) = %v, %v", fsys, n, got, err)
			}
		}
		ok(t, owner.Claim(1<<62))
		want(1<<62, true)
		want(1<<62-1, false)
		ok(t, owner.Close())
		want(1<<62, false)
		ok(t, other.Close())
	}
}

func TestPoolBoundsOpenFiles(t *testing.T) {
	const files, size = 50, 3
	process := simdisk.New().Start(nil)
	pool := disk.NewPool(process, size)
	var readers sync.WaitGroup
	for i := range byte(files) {
		path := fmt.Sprint("/", i)
		ok(t, disk.WriteFile(process, path, []byte{i}))
		readers.Go(func() {
			for range 100 {
				got := make([]byte, 1)
				if _, err := pool.Reader(path).ReadAt(got, 0); err != nil || got[0] != i {
					t.Errorf("%s: read %v, %v", path, got, err)
				}
			}
		})
	}
	readers.Wait()
	kept := process.OpenFiles()
	if pool.Close(); kept != size || process.OpenFiles() != 0 {
		t.Errorf("%d files were open after reading, and %d after Close", kept, process.OpenFiles())
	}
}
