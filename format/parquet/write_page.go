package parquet

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
)

// pageWriter holds the buffers that the chunks of one encoder share.
type pageWriter struct {
	raw, compressed []byte
	rows            []uint32
	present         vector.Vector
}

// withoutNulls returns the rows of v that a page stores, valid until the next call.
func (p *pageWriter) withoutNulls(v *vector.Vector) *vector.Vector {
	if v.CountNulls() == 0 {
		return v
	}
	p.rows = vector.AppendPresent(p.rows[:0], v.Nulls)
	if p.present.Take(v, p.rows); v.Dictionary != nil {
		p.present.Dictionary, p.present.Codes = v.Dictionary, vector.Gather(p.present.Codes, v.Codes, p.rows)
	}
	return &p.present
}

func dataPageHeader(values int, encoding meta.Encoding) *meta.PageHeader {
	return &meta.PageHeader{Type: meta.DataPage, DataPageHeader: thrift.New(meta.DataPageHeader{
		NumValues: int32(values), Encoding: encoding, DefinitionLevelEncoding: meta.RLE, RepetitionLevelEncoding: meta.RLE,
	})}
}

func dictionaryPageHeader(entries int) *meta.PageHeader {
	return &meta.PageHeader{
		Type:                 meta.DictionaryPage,
		DictionaryPageHeader: thrift.New(meta.DictionaryPageHeader{NumValues: int32(entries), Encoding: meta.Plain}),
	}
}

// appendPage compresses a page, and adds what it would take otherwise to rawBytes.
func (p *pageWriter) appendPage(dst []byte, header *meta.PageHeader, raw []byte, rawBytes *int64) ([]byte, error) {
	if len(raw) > math.MaxInt32/2 {
		return dst, fault.TooLarge.Errorf("a few thousand values of one column take over 1 GiB, too much for a Parquet page; leave the column out")
	}
	p.compressed = s2.EncodeSnappy(p.compressed[:cap(p.compressed)], raw)
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(raw)), int32(len(p.compressed))
	extended, err := appendThrift(dst, header)
	*rawBytes += int64(len(extended) - len(dst) + len(raw))
	return append(extended, p.compressed...), err
}

func widthOf(greatest int32) uint { return uint(bits.Len32(uint32(greatest))) }

// appendHybrid writes values as one run, repeated or packed. The codec finds any shorter repeats.
func appendHybrid(dst []byte, values []int32, width uint) []byte {
	if slices.Equal(values[1:], values[:len(values)-1]) {
		return appendRepeats(dst, values[0], len(values), width)
	}
	groups := (len(values) + 7) / 8
	dst = binary.AppendUvarint(dst, uint64(groups)<<1|1)
	start, size := len(dst), groups*int(width)
	dst = append(dst, make([]byte, size+bitpack.PaddingInt32)...)
	bitpack.Pack(dst[start:], values, width)
	return dst[:start+size]
}

func appendRepeats(dst []byte, value int32, count int, width uint) []byte {
	dst = binary.AppendUvarint(dst, uint64(count)<<1)
	return binary.LittleEndian.AppendUint32(dst, uint32(value))[:len(dst)+bitpack.ByteCount(width)]
}

// appendBits packs booleans that have a byte each.
func appendBits(dst, booleans []byte) []byte {
	start := len(dst)
	dst = append(dst, make([]byte, (len(booleans)+7)/8)...)
	for i, b := range booleans {
		dst[start+i/8] |= b << (i % 8)
	}
	return dst
}
