package format

import (
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"example.com/tablefs/format/encoding"
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
)

// Codec is a general-purpose compressor for pages. The numbers are stored on disk.
type Codec uint8

const (
	Snappy Codec = iota // for text only: it finds little in packed integers
	Zstd
	Uncompressed
)

func (c Codec) String() string { return [...]string{"snappy", "zstd", "none"}[c] }

// Neither constructor can fail with these options. Pages have their own checksums.
var (
	zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20))
		return encoder
	})
	zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
		return decoder
	})
)

// compress appends the compressed form of src.
func (c Codec) compress(dst, src []byte) []byte {
	if c == Zstd {
		return zstdEncoder().EncodeAll(src, dst)
	}
	// s2 writes the Snappy format, faster than the reference encoder.
	dst = vector.Reserve(dst, s2.MaxEncodedLen(len(src)))
	return dst[:len(dst)+len(s2.EncodeSnappy(dst[len(dst):cap(dst)], src))]
}

// decompress fills plain, and reports whether src was sound and of that size.
func (c Codec) decompress(plain, src []byte) bool {
	if c == Snappy {
		return kernel.Unsnappy(plain, src)
	}
	var header zstd.Header
	if header.Decode(src) != nil || header.HasFCS && header.FrameContentSize != uint64(len(plain)) {
		return false
	}
	out, err := zstdDecoder().DecodeAll(src, plain[:0:len(plain)+encoding.Padding])
	return err == nil && len(out) == len(plain)
}

// padded returns n bytes with the spare capacity that kernels may read into.
func padded(n int) []byte { return make([]byte, n, n+encoding.Padding) }
