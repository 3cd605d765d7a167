package parquet

import (
	"bytes"
	"encoding/binary"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	meta "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"example.com/tablefs/format/kernel"
)

// codecs fill dst exactly and never grow it, or report false.
var codecs = map[meta.CompressionCodec]func(dst, src []byte) bool{
	meta.Snappy: kernel.Unsnappy,
	meta.Gzip:   fromGzip,
	meta.Brotli: func(dst, src []byte) bool { return fills(dst, brotli.NewReader(bytes.NewReader(src))) },
	meta.Zstd:   fromZstd,
	meta.Lz4Raw: fromLZ4,
	// Writers have used this number for both.
	meta.Lz4: func(dst, src []byte) bool { return fromHadoopLZ4(dst, src) || fromLZ4(dst, src) },
}

func decompress(codec meta.CompressionCodec, dst, src []byte) error {
	switch decode := codecs[codec]; {
	case decode == nil:
		return unsupported("pages compressed with "+codec.String(), "write it with snappy or zstd")
	case !decode(dst, src):
		return damaged("a page cannot be decompressed")
	}
	return nil
}

func fromGzip(dst, src []byte) bool {
	reader, err := gzip.NewReader(bytes.NewReader(src))
	return err == nil && fills(dst, reader)
}

// fills also reads the end of the stream, where its checksum is.
func fills(dst []byte, reader io.Reader) bool {
	if _, err := io.ReadFull(reader, dst); err != nil {
		return false
	}
	_, err := io.ReadFull(reader, make([]byte, 1))
	return err == io.EOF
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
})

func fromZstd(dst, src []byte) bool {
	decoder, err := zstdDecoder()
	if err != nil {
		return false
	}
	out, err := decoder.DecodeAll(src, dst[:0])
	if err != nil || len(out) != len(dst) {
		return false
	}
	copy(dst, out) // free, unless the decoder moved to a buffer of its own
	return true
}

func fromLZ4(dst, src []byte) bool {
	n, err := lz4.UncompressBlock(src, dst)
	return err == nil && n == len(dst)
}

func fromHadoopLZ4(dst, src []byte) bool {
	for len(src) >= 8 {
		plain, stored := int(binary.BigEndian.Uint32(src)), int(binary.BigEndian.Uint32(src[4:]))
		if src = src[8:]; plain > len(dst) || stored > len(src) || !fromLZ4(dst[:plain], src[:stored]) {
			return false
		}
		dst, src = dst[plain:], src[stored:]
	}
	return len(dst) == 0 && len(src) == 0
}
