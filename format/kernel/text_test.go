package kernel

import (
	"bytes"
	"strings"
	"testing"

	"github.com/golang/snappy"
	"github.com/klauspost/compress/s2"
	"pgregory.net/rapid"

	"example.com/tablefs/format/vector"
)

// prose has short and long literals, and copies that are near, far and overlapping.
var prose = rapid.Custom(func(t *rapid.T) (text []byte) {
	words := rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 1, 300), 1, 20).Draw(t, "words")
	for range rapid.IntRange(0, 200).Draw(t, "count") {
		text = append(text, bytes.Repeat(rapid.SampledFrom(words).Draw(t, "word"), rapid.IntRange(1, 9).Draw(t, "times"))...)
	}
	return text
})

func TestUnsnappyAgreesWithTheLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := prose.Draw(t, "text")
		block := s2.EncodeSnappy(nil, text)
		for range 20 {
			want, err := snappy.Decode(nil, block)
			guarded := bytes.Repeat([]byte{7}, len(text)+128)
			got := guarded[64 : 64+len(text)]
			if ok := Unsnappy(got, block); ok != (err == nil && len(want) == len(got)) || ok && !bytes.Equal(got, want) {
				t.Fatalf("Unsnappy gave %v, the library %v, for %x", ok, err, block)
			}
			if bytes.Count(guarded[:64], []byte{7})+bytes.Count(guarded[64+len(text):], []byte{7}) != 128 {
				t.Fatalf("Unsnappy wrote outside its buffer for %x", block)
			}
			if len(block) <= 4 {
				return
			}
			block[rapid.IntRange(4, len(block)-1).Draw(t, "damaged")] = rapid.Byte().Draw(t, "byte")
		}
	})
}

func TestUnsnappyTakesFourByteOffsets(t *testing.T) {
	got := make([]byte, 5)
	if ok := Unsnappy(got, []byte{5, 1 << 2, 'a', 'b', 2<<2 | 3, 2, 0, 0, 0}); !ok || string(got) != "ababa" {
		t.Fatalf("got %q, %v", got, ok)
	}
}

func TestQuotesAreDoubledAndHalved(t *testing.T) {
	one, two := []byte(`"`), []byte(`""`)
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 200).Draw(t, "n")
		text := rapid.SliceOfN(rapid.SampledFrom([]byte("\"ab\x00")), n, n).Draw(t, "text")
		doubled := bytes.ReplaceAll(text, one, two)
		for _, c := range []struct {
			name     string
			kernel   func(dst, text []byte, quote byte) []byte
			in, want []byte
		}{
			{"DoubleQuotes", DoubleQuotes, text, doubled},
			{"HalveQuotes", HalveQuotes, doubled, text},
			{"HalveQuotes with lone ones", HalveQuotes, text, bytes.ReplaceAll(text, two, one)},
		} {
			run := func() string { return string(c.kernel(make([]byte, 1, 500), c.in, '"')[1:]) }
			if agree(t, c.name, run); run() != string(c.want) {
				t.Fatalf("%s(%q) = %q", c.name, c.in, run())
			}
		}
	})
}

func TestConcatLaysTextEndToEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.Byte(), 300, 300).Draw(t, "data")
		var spans []vector.Span
		var lengths []int64
		var want []byte
		for range rapid.IntRange(0, 40).Draw(t, "values") {
			start := rapid.IntRange(0, len(data)).Draw(t, "start")
			end := rapid.IntRange(start, len(data)).Draw(t, "end")
			length := rapid.SampledFrom([]int{0, end - start}).Draw(t, "length")
			spans, lengths = append(spans, vector.Span{Start: uint32(start), End: uint32(end)}), append(lengths, int64(length))
			want = append(want, data[start:start+length]...)
		}
		spare := rapid.SampledFrom([]int{0, 64}).Draw(t, "spare")
		agree(t, "Concat", func() []vector.Span {
			got, laid := make([]byte, len(want), len(want)+spare), make([]vector.Span, len(spans))
			if Concat(got, laid, spans, lengths, data); !bytes.Equal(got, want) {
				t.Fatalf("got %x, want %x", got, want)
			}
			return laid
		})
	})
}

func TestPrintFieldsQuotesWhatNeedsIt(t *testing.T) {
	const size, lane = 600, 2*600 + 3 + FieldPadding
	rapid.Check(t, func(t *rapid.T) {
		data := bytes.Repeat([]byte("ab@lJ\x00"), size/6)[:size:size]
		for range rapid.IntRange(0, 6).Draw(t, "specials") {
			data[rapid.IntRange(0, size-1).Draw(t, "at")] = rapid.SampledFrom([]byte(",\"\r\n")).Draw(t, "byte")
		}
		spans := make([]vector.Span, 140)
		for i := range spans {
			start := rapid.Uint32Range(0, size).Draw(t, "start")
			spans[i] = vector.Span{Start: start, End: rapid.Uint32Range(start, size).Draw(t, "end")}
		}
		agree(t, "PrintFields", func() (ends [135]int) {
			lanes := make([]byte, len(ends)*lane)
			for i := range ends {
				ends[i] = i * lane
			}
			PrintFields(lanes, ends[:], spans, data, ',', '"')
			for i, end := range ends {
				want := string(data[spans[i].Start:spans[i].End])
				if want == "" || strings.ContainsAny(want, ",\"\r\n") {
					want = `"` + strings.ReplaceAll(want, `"`, `""`) + `"`
				}
				if got := string(lanes[i*lane : end]); got != want+"," {
					t.Fatalf("got %q, want %q and a comma", got, want)
				}
			}
			return ends
		})
	})
}
