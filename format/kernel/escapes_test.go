package kernel

import (
	"bytes"
	"testing"
)

func TestHasEscapesFindsEachByteAnywhere(t *testing.T) {
	defer func(was bool) { useSIMD = was }(useSIMD)
	for _, useSIMD = range []bool{useSIMD, false} {
		text := bytes.Repeat([]byte(" é!#]"), 13)
		for at, was := range text {
			for b := range 256 {
				text[at] = byte(b)
				if want := b < ' ' || b == '"' || b == '\\'; HasEscapes(text) != want {
					t.Fatalf("SIMD %v: %q has escapes: %v", useSIMD, text, !want)
				}
			}
			text[at] = was
		}
	}
}
