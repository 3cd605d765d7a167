package kernel

import "example.com/tablefs/format/vector"

//go:noescape
func unsnappySIMD(dst, src []byte, written, read int, tags *[256]snappyTag) (nowWritten, nowRead int)

//go:noescape
func doubleQuotesWide(dst, text []byte, quote byte) int

//go:noescape
func halveQuotesWide(dst, text []byte, quote byte) int

//go:noescape
func classifyQuotingWide(dst []Quoting, spans []vector.Span, data []byte, specials *[64]byte, quote byte) int

//go:noescape
func concatSIMD(dst []byte, laid, spans []vector.Span, lengths []int64, data []byte, at int) int

//go:noescape
func printFieldsWide(lanes []byte, ends []int, spans []vector.Span, data []byte, specials *[64]byte, delimiter, quote byte) int
