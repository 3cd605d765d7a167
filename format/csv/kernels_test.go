package csv

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/vector"
)

func TestClassifyAgreesWithItsTwinAndWithBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.IntRange(0, 4).Draw(t, "words")
		alphabet := []byte("\",;\r\n\x00\x01+-a")
		if rapid.Bool().Draw(t, "beyond ASCII") {
			alphabet = append(alphabet, 0x80, 0xff, ','|0x80, '\n'|0x80)
		}
		text := rapid.SliceOfN(rapid.SampledFrom(alphabet), words*wordBytes, words*wordBytes).Draw(t, "text")
		want := make([]marks, words)
		for i, c := range text {
			m := &want[i/wordBytes]
			if mask := map[byte]*uint64{'"': &m.quote, ',': &m.separator, '\n': &m.lf, '\r': &m.cr}[c]; mask != nil {
				*mask |= 1 << (i % wordBytes)
			}
		}
		wantASCII := !slices.ContainsFunc(text, func(c byte) bool { return c >= 0x80 })
		for _, kernel := range []func([]marks, []byte, byte, byte) bool{classify, classifyPlain} {
			got := make([]marks, words)
			if ascii := kernel(got, text, '"', ','); ascii != wantASCII || !slices.Equal(got, want) {
				t.Fatalf("got %x, %v; want %x, %v", got, ascii, want, wantASCII)
			}
		}
	})
}

func TestFlattenAgreesWithItsTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		masks := rapid.SliceOfN(rapid.Uint64(), 0, 8).Draw(t, "masks")
		room := len(masks)*wordBytes + flattenSlack
		got, want := make([]uint32, room+wordBytes), make([]uint32, room)
		n := flatten(got[:room], masks, 640, nil)
		if want = want[:flattenPlain(want, masks, 640, nil)]; !slices.Equal(got[:n], want) {
			t.Fatalf("got %v, want %v", got[:n], want)
		}
		if slices.Max(got[n+flattenSlack:]) != 0 {
			t.Fatalf("wrote past its slack: %v", got[n:])
		}
	})
}

func TestBetweenAgreesWithItsTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, stride := rapid.IntRange(0, 13).Draw(t, "rows"), rapid.IntRange(2, 5).Draw(t, "stride")
		ends := make([]uint32, max(0, (rows-1)*stride+2))
		for i := 1; i < len(ends); i++ {
			ends[i] = ends[i-1] + rapid.Uint32Range(1, 99).Draw(t, "gap")
		}
		got, want := make([]vector.Span, rows), make([]vector.Span, rows)
		if between(got, ends, stride) != betweenPlain(want, ends, stride) || !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v, or they differ on whether any is empty", got, want)
		}
	})
}
