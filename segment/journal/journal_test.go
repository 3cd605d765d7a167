package journal

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open returns a journal that has been read, and the first letter of each record.
func open(t *testing.T, fsys disk.FS) (*Journal, string) {
	j, err := Open(fsys, disk.NewPool(fsys, 1), wait.New(fsys), "/log", disk.Update)
	ok(t, err)
	var letters []byte
	ok(t, j.Read(func(r Record) error {
		letters = append(letters, r.Meta[0])
		return nil
	}))
	return j, string(letters)
}

func create(t *testing.T, fsys disk.FS) *Journal {
	ok(t, disk.MakeDirs(fsys, "/log"))
	ok(t, Create(fsys, "/log", []byte("0")))
	j, _ := open(t, fsys)
	return j
}

func add(t *testing.T, j *Journal, letter string) {
	ok(t, j.Exclusively(t.Context(), func() error { return j.Append(t.Context(), []byte(letter), bytes.Repeat([]byte(letter), 700), 0) }))
	ok(t, j.Read(func(Record) error { return nil }))
}

func TestRecordBehindATornOneStaysDead(t *testing.T) {
	d := simdisk.New()
	j := create(t, d.Start(nil))
	add(t, j, "a")
	ok(t, j.Sync(t.Context()))
	add(t, j, "b")
	add(t, j, "c")
	var seen []string
	for seed := range uint64(300) {
		process := d.AfterPowerCut(seed, 0.7).Start(nil)
		j, before := open(t, process)
		add(t, j, "x")
		if _, after := open(t, process); after != before+"x" {
			t.Fatalf("seed %d: %q and x gave %q", seed, before, after)
		}
		seen = append(seen, before)
	}
	if slices.Sort(seen); !slices.Equal(slices.Compact(seen), []string{"0a", "0ab", "0abc"}) {
		t.Errorf("power cuts left %q", seen)
	}
}

func TestOneSyncServesAllEarlierRecords(t *testing.T) {
	d := simdisk.New()
	first := create(t, d.Start(nil))
	add(t, first, "a")
	second, _ := open(t, d.Start(func(s simdisk.Step) error {
		if s.Op == "sync" {
			t.Errorf("%s is synced again", s.Path)
		}
		return nil
	}))
	add(t, first, "b")
	ok(t, first.Sync(t.Context()))
	ok(t, second.Sync(t.Context()))
}

func TestNewerVersionIsRefused(t *testing.T) {
	frame := EncodeFrame("TEST", []byte("meta"), nil)
	le.PutUint32(frame[4:], Version+1)
	le.PutUint64(frame[32:], xxh3.HashSeed(frame[:32], 0))
	_, err := ReadFrame(bytes.NewReader(frame), "some/file", "TEST", 0)
	if !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), fmt.Sprint("some/file has format version ", Version+1)) {
		t.Fatalf("got %v", err)
	}
}
