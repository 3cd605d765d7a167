package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"example.com/tablefs/fs/mounttest"
	"example.com/tablefs/internal/stress"
)

// wholeReaders are the ways to read an open file to its end.
var wholeReaders = map[string]func(file, scratch *os.File) ([]byte, error){
	"read": func(file, _ *os.File) ([]byte, error) { return io.ReadAll(file) },
	"pread": func(file, _ *os.File) ([]byte, error) {
		return io.ReadAll(io.NewSectionReader(file, 0, 1<<30))
	},
	"fstat after each read": func(file, _ *os.File) (all []byte, _ error) {
		for piece := make([]byte, 8192); ; {
			n, err := file.Read(piece)
			info, statErr := file.Stat()
			if all = append(all, piece[:n]...); statErr != nil || err != nil && err != io.EOF {
				return nil, errors.Join(err, statErr)
			} else if err == io.EOF && info.Size() != int64(len(all)) {
				return nil, fmt.Errorf("read %d bytes of %d", len(all), info.Size())
			} else if err == io.EOF {
				return all, nil
			}
		}
	},
	"mmap": func(file, _ *os.File) ([]byte, error) {
		size, err := file.Seek(0, io.SeekEnd)
		if err != nil {
			return nil, err
		}
		mapped, err := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_SHARED)
		if err != nil {
			return nil, err
		}
		all := bytes.Clone(mapped)
		return all, unix.Munmap(mapped)
	},
	"sendfile": func(file, scratch *os.File) ([]byte, error) {
		if _, err := scratch.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
		for size := int64(0); ; {
			n, err := unix.Sendfile(int(scratch.Fd()), int(file.Fd()), nil, 1<<20)
			if size += int64(max(n, 0)); n == 0 {
				return io.ReadAll(io.NewSectionReader(scratch, 0, size))
			} else if err != nil && err != unix.EINTR {
				return nil, err
			}
		}
	},
}

// versions is a table whose last row gives its version, and what each version holds.
type versions struct {
	mount        *mounttest.Mount
	contents     sync.Map
	acknowledged atomic.Int64
}

// commit appends, or every few versions overwrites with a file that may be far larger or smaller.
func (v *versions) commit(version int64) error {
	const header, remembered = "version,n\n", 1000
	rows, dir, before := 1+version*37%200, "overwrite", []byte(header)
	if last, found := v.contents.Load(version - 1); found && version%4 != 0 {
		dir, before = "incoming", last.([]byte)
	} else if version%12 == 0 {
		rows = 20_000
	}
	var added []byte
	for n := range rows {
		added = fmt.Appendf(added, "%d,%d\n", version, n)
	}
	v.contents.Store(version, append(bytes.Clone(before), added...))
	v.contents.Delete(version - remembered)
	if err := os.WriteFile(filepath.Join(v.mount.Home, "a.csv"), append([]byte(header), added...), 0o600); err != nil {
		return err
	}
	if output, err := v.mount.Try(fmt.Sprintf("cp a.csv mnt/t/%s/%d.csv", dir, version)); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	v.acknowledged.Store(version)
	return nil
}

func (v *versions) verify(read func(file, scratch *os.File) ([]byte, error), scratch *os.File) error {
	oldest := v.acknowledged.Load()
	file, err := os.Open(v.mount.Path("t/query/out.csv"))
	if err != nil {
		return err
	}
	got, err := read(file, scratch)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	lastRow := got[bytes.LastIndexByte(got[:max(0, len(got)-1)], '\n')+1:]
	number, _, _ := bytes.Cut(lastRow, []byte(","))
	version, _ := strconv.ParseInt(string(number), 10, 64)
	if want, found := v.contents.Load(version); !found || !bytes.Equal(got, want.([]byte)) {
		return fmt.Errorf("%d bytes that end in %.40q are no version of the table", len(got), lastRow)
	} else if version < oldest {
		return fmt.Errorf("got version %d after the drop of %d had returned", version, oldest)
	}
	return nil
}

func TestEveryReadIsOneWholeAndFreshSnapshot(t *testing.T) {
	v := &versions{mount: start(t)}
	v.mount.Run("mkdir mnt/t")
	if err := v.commit(1); err != nil {
		t.Fatal(err)
	}
	// With a few readers a node is often out of use, and with many never.
	for _, readers := range []int{2, 3, 5, 15} {
		v.readBesideCommits(t, readers, stress.Pick[int64](1500, 250_000))
	}
	t.Logf("the readers ran beside %d commits", v.acknowledged.Load())
}

func (v *versions) readBesideCommits(t *testing.T, readers int, reads int64) {
	names := slices.Sorted(maps.Keys(wholeReaders))
	var left atomic.Int64
	left.Store(reads)
	var all sync.WaitGroup
	defer all.Wait()
	for range readers {
		scratch, err := os.CreateTemp(v.mount.Home, "scratch")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = scratch.Close() })
		all.Go(func() {
			for left.Add(-1) >= 0 && !t.Failed() {
				name := names[rand.N(len(names))]
				if err := v.verify(wholeReaders[name], scratch); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			}
		})
	}
	for left.Load() > 0 && !t.Failed() {
		if err := v.commit(v.acknowledged.Load() + 1); err != nil {
			t.Error(err)
		}
	}
}
