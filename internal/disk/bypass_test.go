package disk

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/tablefs/internal/memory"
)

const testUnit = 4 << 10

// limited fails every write that would pass its room.
type limited struct {
	File
	room    int64
	written *atomic.Int64
}

func (f limited) WriteAt(data []byte, offset int64) (int, error) {
	if offset+int64(len(data)) > f.room {
		return 0, syscall.ENOSPC
	}
	f.written.Add(int64(len(data)))
	return f.File.WriteAt(data, offset)
}

type bypassed struct {
	*Bypass
	path   string
	direct atomic.Int64 // bytes
}

func newBypassed(t rapid.TB, dir string, room, directRoom int64, patience time.Duration) *bypassed {
	b := &bypassed{path: filepath.Join(dir, "spool")}
	file, err := OS{}.Open(b.path, Create)
	if err != nil {
		t.Fatal(err)
	}
	tuning := bypassTuning{unit: testUnit, ring: 8 * testUnit, first: testUnit, pause: testUnit, patience: patience}
	b.Bypass = tuning.wrap(limited{file, room, new(atomic.Int64)}, 0, func() (File, error) {
		direct, err := OS{}.Open(b.path, Direct)
		return limited{direct, directRoom, &b.direct}, err
	}, memory.NewBudget(memory.DefaultLimit))
	return b
}

func noise(seed, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data)
	return data
}

func TestBypassActsAsAFile(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		directRoom := rapid.SampledFrom([]int64{1 << 40, 1 << 40, 5 * testUnit}).Draw(t, "room for direct writes")
		b := newBypassed(t, dir, 1<<40, directRoom, rapid.SampledFrom([]time.Duration{time.Hour, 50 * time.Microsecond}).Draw(t, "patience"))
		defer Release(b)
		var model []byte
		resize := func(size int) { model = append(model, make([]byte, max(size-len(model), 0))...)[:size] }
		for step := range 120 {
			at, n := rapid.IntRange(0, len(model)+10).Draw(t, "at"), rapid.IntRange(1, 3*testUnit).Draw(t, "n")
			var err error
			switch action := rapid.IntRange(0, 40).Draw(t, "action"); {
			case action == 40:
				resize(at)
				err = b.Truncate(int64(at))
			case action%2 == 0:
				if action != 38 {
					at = len(model)
				}
				resize(max(len(model), at+n))
				copy(model[at:], noise(step, n))
				_, err = b.WriteAt(model[at:at+n], int64(at))
			default:
				at = max(len(model)-at%(12*testUnit)-n+10, 0)
				got, want := make([]byte, n), model[min(at, len(model)):min(at+n, len(model))]
				read, err := b.ReadAt(got, int64(at))
				if !bytes.Equal(got[:read], want) || (err != nil) != (read < n) || err != nil && !errors.Is(err, io.EOF) {
					t.Fatalf("reading %d bytes at %d gave %d, %v, or the wrong ones", n, at, read, err)
				}
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		size, err := b.Size()
		if got, _ := os.ReadFile(b.path); err != nil || size != int64(len(model)) || !bytes.Equal(got, model) {
			t.Fatalf("the file has %d bytes (%v) and differs from the %d written", size, err, len(model))
		}
	})
}

func TestBypassKeepsTheStartWhenTheDiskFills(t *testing.T) {
	const room = 3 * testUnit
	b := newBypassed(t, t.TempDir(), room, room, time.Hour)
	defer Release(b)
	data := noise(1, 6*testUnit)
	for at := 0; at < len(data); at += testUnit {
		_, _ = b.WriteAt(data[at:at+testUnit], int64(at))
	}
	if err := b.Flush(); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("Flush returned %v", err)
	}
	if got, _ := os.ReadFile(b.path); len(got) < testUnit || !bytes.HasPrefix(data[:room], got) || b.Sync() != nil {
		t.Errorf("the file's %d bytes are not a start of the data that can be synced", len(got))
	}
}

func TestBypassWritesDirectlyAndFlushesWhenIdle(t *testing.T) {
	b := newBypassed(t, t.TempDir(), 1<<40, 1<<40, 200*time.Millisecond)
	defer Release(b)
	data := noise(2, 4*testUnit+100)
	for _, part := range [][2]int{{0, testUnit}, {testUnit, len(data)}} {
		if _, err := b.WriteAt(data[part[0]:part[1]], int64(part[0])); err != nil {
			t.Fatal(err)
		}
	}
	var got []byte
	for tries := 0; len(got) < len(data) && tries < 3000; tries++ {
		time.Sleep(10 * time.Millisecond)
		got, _ = os.ReadFile(b.path)
	}
	if !bytes.Equal(got, data) {
		t.Errorf("the file has %d of %d bytes", len(got), len(data))
	}
	if direct, err := (OS{}).Open(b.path, Direct); err == nil {
		Release(direct)
		if b.direct.Load() != 3*testUnit {
			t.Errorf("%d bytes were written directly", b.direct.Load())
		}
	}
}
