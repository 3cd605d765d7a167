package kernel

import "example.com/tablefs/format/vector"

// Quoting says what a value needs to stand as a field of delimited text.
type Quoting uint8

const (
	Bare    Quoting = 0
	Quoted  Quoting = 1 // it is empty, or holds a delimiter or a line end
	Escaped Quoting = 3 // it holds a quote
)

// ClassifyQuoting sets dst[i] for each span of data.
func ClassifyQuoting(dst []Quoting, spans []vector.Span, data []byte, delimiter, quote byte) {
	dst = dst[:len(spans)]
	for i := 0; i < len(spans); i++ {
		// The SIMD loop reads past a value, so it stops at one too near the end of the array.
		if useSIMD {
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
