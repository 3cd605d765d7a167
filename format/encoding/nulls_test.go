package encoding

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
)

func TestFlagsComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		flags, share := make([]bool, 1+random.IntN(600)), math.Pow(random.Float64(), 4)
		for i := range flags {
			flags[i] = random.Float64() < share
		}
		r := wire.NewReader(new(Encoder).AppendFlags(nil, flags))
		stream := ParseInts(&r, len(flags), new(Scratch))
		if !r.Done() {
			t.Fatalf("the stream of %v is malformed", flags)
		}
		rows := []uint32{uint32(random.IntN(len(flags))), 0, uint32(len(flags) - 1)}
		if all, some := stream.ReadFlags(nil, nil, new(Scratch)), stream.ReadFlags(nil, rows, new(Scratch)); !slices.Equal(all, flags) || !slices.Equal(some, vector.Gather(nil, flags, rows)) {
			t.Fatalf("%v came back as %v, and its rows %v as %v", flags, all, rows, some)
		}
		for i, got := range stream.Read(nil, nil, new(Scratch)) {
			if got != types.BoolValue(flags[i]).Int {
				t.Fatalf("flag %d of %v is %d", i, flags, got)
			}
		}
	}
}

func TestTinyTextsKeepApartFromNullsAndEachOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var d Dictionary
	for range 300 {
		d.Reset()
		texts := []string{"", "\x00", "\x00\x00", "1234567"}
		for i := range random.IntN(400) {
			texts = append(texts, strconv.Itoa(i*i*i))
		}
		var v vector.Vector
		v.Reset(types.Of(types.String), 500)
		for i := range v.Len() {
			if v.SetBytes(i, []byte(texts[random.IntN(len(texts))])); random.IntN(3) == 0 {
				v.SetNull(i)
			}
		}
		codes, seen := make([]uint32, v.Len()), map[string]bool{}
		d.Number(codes, &v)
		for i, code := range codes {
			if v.IsNull(i) {
				if code != 0 {
					t.Fatalf("a null has code %d", code)
				}
			} else if seen[string(v.Bytes(i))] = true; string(d.Entries.Bytes(int(code))) != string(v.Bytes(i)) {
				t.Fatalf("%q has the code of %q", v.Bytes(i), d.Entries.Bytes(int(code)))
			}
		}
		if d.Len() != len(seen) {
			t.Fatalf("%d entries for %d texts", d.Len(), len(seen))
		}
	}
}
