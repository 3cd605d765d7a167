//go:build !amd64

package kernel

import "example.com/tablefs/format/vector"

// These are never called.
var (
	unsnappySIMD        func(dst, src []byte, written, read int, tags *[256]snappyTag) (nowWritten, nowRead int)
	doubleQuotesWide    func(dst, text []byte, quote byte) int
	halveQuotesWide     func(dst, text []byte, quote byte) int
	classifyQuotingWide func(dst []Quoting, spans []vector.Span, data []byte, specials *[64]byte, quote byte) int
	concatSIMD          func(dst []byte, laid, spans []vector.Span, lengths []int64, data []byte, at int) int
	printFieldsWide     func(lanes []byte, ends []int, spans []vector.Span, data []byte, specials *[64]byte, delimiter, quote byte) int
)
