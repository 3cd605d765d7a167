package spill

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"testing"
)

func TestAFileReadsBackWhereverItIsHeld(t *testing.T) {
	want := make([]byte, 3*pieceBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	size, r := int64(len(want)), rand.New(rand.NewPCG(1, 0))
	for _, room := range []int64{0, 2*pieceBytes + 5, size} {
		f := File{
			Create: func() (Scratch, error) { return os.CreateTemp(t.TempDir(), "") },
			Fits:   func(bytes int64) bool { return bytes <= room },
		}
		for f.Size() < size {
			if _, err := f.Write(want[f.Size():min(size, f.Size()+r.Int64N(pieceBytes/2))]); err != nil {
				t.Fatal(err)
			}
		}
		if f.OnDisk() != (room < size) {
			t.Errorf("with room for %d bytes, OnDisk is %v", room, f.OnDisk())
		}
		edges := []int64{0, 1, pieceBytes - 1, pieceBytes, pieceBytes + 1, size - 1, size}
		for i, start := range edges {
			for _, end := range edges[i:] {
				if got, err := f.Bytes(start, end); err != nil || !bytes.Equal(got, want[start:end]) {
					t.Errorf("with room for %d bytes, %d to %d is wrong: %v", room, start, end, err)
				}
			}
		}
		if n, err := f.ReadAt(make([]byte, 5), size-2); n != 2 || err != io.EOF {
			t.Errorf("a read past the end gave %d, %v", n, err)
		}
		if f.Close(); f.held != nil {
			t.Error("a closed file still holds its bytes")
		}
	}
}
