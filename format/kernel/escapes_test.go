package kernel

import (
	"bytes"
	"testing"

	"example.com/tablefs/internal/simd"
)

func TestHasEscapesFindsEachByteAnywhere(t *testing.T) {
	defer func(was bool) { simd.AVX2 = was }(simd.AVX2)
	for _, simd.AVX2 = range []bool{simd.AVX2, false} {
		text := bytes.Repeat([]byte(" é!#]"), 13)
		for at, was := range text {
			for b := range 256 {
				text[at] = byte(b)
				if want := b < ' ' || b == '"' || b == '\\'; HasEscapes(text) != want {
					t.Fatalf("SIMD %v: %q has escapes: %v", simd.AVX2, text, !want)
				}
			}
			text[at] = was
		}
	}
}
