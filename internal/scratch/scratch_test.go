package scratch

import (
	"bytes"
	"errors"
	"io"
	"os"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
)

func TestAStreamReadsBackWhereverItIsHeld(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		share := memory.NewShare(1 << 20)
		s := NewStream(InTempDir, &memory.Allowance{Share: share, Most: rapid.Int64Range(1, 99).Draw(t, "room")}, 8)
		var want []byte
		t.Repeat(map[string]func(*rapid.T){
			"write": func(t *rapid.T) {
				data := rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "data")
				if n, err := s.Write(data); n != len(data) || err != nil {
					t.Fatal(n, err)
				}
				want = append(want, data...)
			},
			"truncate": func(t *rapid.T) {
				want = want[:len(want)-rapid.IntRange(0, len(want)).Draw(t, "cut")]
				if err := s.Truncate(int64(len(want))); err != nil {
					t.Fatal(err)
				}
			},
			"": func(t *rapid.T) {
				got, offset := make([]byte, rapid.IntRange(1, 50).Draw(t, "length")), rapid.IntRange(0, len(want)+9).Draw(t, "offset")
				rest := want[min(offset, len(want)):min(offset+len(got), len(want))]
				n, err := s.ReadAt(got, int64(offset))
				if !bytes.Equal(got[:n], rest) || (err == io.EOF) != (n < len(got)) || s.Size() != int64(len(want)) {
					t.Fatalf("read %v, %v; want %v", got[:n], err, rest)
				}
			},
		})
		if s.Close(); !share.TryReserve(share.Limit()) {
			t.Fatal("a closed stream still holds memory")
		}
	})
}

func TestOnlyWhatDoesNotFitGoesToDiskAndDamageThereIsFound(t *testing.T) {
	f := File{Create: InTempDir, Room: &memory.Allowance{Free: 4, Most: 4}}
	defer f.Close()
	first, _ := f.Put([]byte("abc"))
	second, err := f.Put([]byte("def"))
	if err != nil || first.OnDisk() || !second.OnDisk() {
		t.Fatalf("on disk: %v and %v; %v", first.OnDisk(), second.OnDisk(), err)
	}
	if _, err := f.file.WriteAt([]byte("x"), 1); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Get(second, new([]byte)); !errors.Is(err, fault.Damaged) {
		t.Errorf("got %v", err)
	}
}

func TestAStreamHoldsNoMoreThanItNeeds(t *testing.T) {
	share := memory.NewShare(64)
	s := NewStream(InTempDir, &memory.Allowance{Share: share, Most: 32}, 8)
	for range 5 {
		_, err := s.Write(make([]byte, 100))
		if err = errors.Join(err, s.Truncate(50)); err != nil {
			t.Fatal(err)
		}
	}
	if s.file.spilled > 56 || !share.TryReserve(64) {
		t.Errorf("50 bytes take %d on disk, or still take memory", s.file.spilled)
	}
	s.Close()
	if _, err := s.ReadAt(make([]byte, 1), 0); !errors.Is(err, os.ErrClosed) {
		t.Errorf("a closed stream gives %v", err)
	}
}
