package kernel

import (
	"bytes"
	"encoding/binary"
	"slices"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

// Quoting says what a value needs to stand as a field of delimited text.
type Quoting uint8

const (
	Bare    Quoting = 0
	Quoted  Quoting = 1 // it is empty, or holds a delimiter or a line end
	Escaped Quoting = 3 // it holds a quote
)

// specialsTable has the delimiter, CR and LF at the places of their low six bits, and no other entry
// has the low bits of its place. It reports whether the kernels that look bytes up there can be used.
func specialsTable(delimiter byte) ([64]byte, bool) {
	table := [64]byte{0: 1, '\n': '\n', '\r': '\r'}
	table[delimiter%64] = delimiter
	return table, simd.AVX512 && table['\n'] == '\n' && table['\r'] == '\r'
}

// ClassifyQuoting sets dst[i] for each span of data.
func ClassifyQuoting(dst []Quoting, spans []vector.Span, data []byte, delimiter, quote byte) {
	dst = dst[:len(spans)]
	var i int
	if specials, ok := specialsTable(delimiter); ok {
		i = classifyQuotingWide(dst, spans, data, &specials, quote)
	}
	for ; i < len(spans); i++ {
		// The SIMD loop reads past a value, so it stops at one too near the end of the array.
		if simd.AVX2 {
			if i += classifyQuotingSIMD(dst[i:], spans[i:], data, delimiter, quote); i == len(spans) {
				return
			}
		}
		dst[i] = QuotingOf(data[spans[i].Start:spans[i].End], delimiter, quote)
	}
}

// QuotingOf classifies one value.
func QuotingOf[S string | []byte](text S, delimiter, quote byte) Quoting {
	if len(text) == 0 {
		return Quoted
	}
	needs := Bare
	for i := range len(text) {
		switch text[i] {
		case quote:
			return Escaped
		case delimiter, '\n', '\r':
			needs = Quoted
		}
	}
	return needs
}

// quotesPadding is how far past its result a kernel for quotes may write.
const quotesPadding = 64

// DoubleQuotes appends text with each quote written twice. It may write 64 bytes past the result, if dst has room for them.
func DoubleQuotes(dst, text []byte, quote byte) []byte {
	if simd.AVX512 && cap(dst)-len(dst) >= 2*len(text)+quotesPadding {
		return dst[:len(dst)+doubleQuotesWide(dst[len(dst):], text, quote)]
	}
	for {
		i := bytes.IndexByte(text, quote)
		if i < 0 {
			return append(dst, text...)
		}
		dst, text = append(append(dst, text[:i+1]...), quote), text[i+1:]
	}
}

// HalveQuotes appends text with each pair of quotes written once. A lone quote is kept.
func HalveQuotes(dst, text []byte, quote byte) []byte {
	if simd.AVX512 {
		dst = slices.Grow(dst, len(text)+quotesPadding)
		if n := halveQuotesWide(dst[len(dst):], text, quote); n >= 0 {
			return dst[:len(dst)+n]
		}
	}
	for {
		i := bytes.IndexByte(text, quote)
		if i < 0 {
			return append(dst, text...)
		}
		if dst, text = append(dst, text[:i+1]...), text[i+1:]; len(text) > 0 && text[0] == quote {
			text = text[1:]
		}
	}
}

// HasEscapes reports whether text has a quote, a backslash or a control character, which JSON escapes.
func HasEscapes(text []byte) bool {
	done := vectorised(len(text), 32)
	if done > 0 && hasEscapesSIMD(text[:done]) {
		return true
	}
	var marks uint64
	for text = text[done:]; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		marks |= ((word - ' '*eachByte) | (word ^ '"'*eachByte - eachByte) | (word ^ '\\'*eachByte - eachByte)) &^ word
	}
	for _, b := range text {
		if b < ' ' || b == '"' || b == '\\' {
			return true
		}
	}
	return marks&(0x80*eachByte) != 0
}
