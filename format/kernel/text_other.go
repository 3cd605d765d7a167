//go:build !amd64

package kernel

const hasCompress = false

// With useSIMD false, these are never called.
var (
	unsnappySIMD     func(dst, src []byte, written, read int, tags *[256]snappyTag) (nowWritten, nowRead int)
	doubleQuotesWide func(dst, text []byte, quote byte) int
	halveQuotesWide  func(dst, text []byte, quote byte) int
)
