package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/parquet-go/bitpack"
	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/format/vector"
)

// page locates a page, and repeats what its header says. In a list or a map, its rows are entries, one for each set of levels.
type page struct {
	file       *File
	column     *leaf
	dictionary *dictionary

	kind                             meta.PageType
	codec                            meta.CompressionCodec
	encoding, levelEncoding          meta.Encoding
	repetitionEncoding               meta.Encoding
	offset                           int64
	rows, storedBytes, plainBytes    int
	repetitionBytes, definitionBytes int    // ahead of the compressed part of a version 2 page
	checksum                         uint32 // 0 if there is none

	// A page that several slices have rows of is decompressed once.
	shared bool
	once   sync.Once
	body   body
	err    error
}

// body is the start of a page's streams. A copy reads on by itself.
type body struct {
	repetitions runs // 0 starts a row
	levels      runs // of definition: the leaf's greatest for a value, and less for a null
	layout      layout
	plain       []byte
	runs        runs
}

type layout uint8

const (
	plainValues layout = iota
	runValues
	runCodes // into the dictionary
)

type buffers struct{ stored, plain, expanded []byte }

// padding is how far unpacking reads past its input.
const padding = bitpack.PaddingInt64

// padded returns n bytes, with room after them to complete a group of values and to unpack it.
func padded(buffer []byte, n int) []byte {
	return slices.Grow(buffer[:0], n+2*padding)[:n]
}

func newPage(w *walker, h *meta.PageHeader) *page {
	p := &page{
		file: w.file, column: &w.file.leaves[w.column], kind: h.Type, codec: w.chunk.Codec, offset: w.offset,
		storedBytes: int(h.CompressedPageSize), plainBytes: int(h.UncompressedPageSize), checksum: uint32(h.CRC),
	}
	switch h.Type {
	case meta.DictionaryPage:
		p.rows = int(h.DictionaryPageHeader.V.NumValues)
	case meta.DataPage:
		v1 := &h.DataPageHeader.V
		p.rows, p.encoding, p.levelEncoding = int(v1.NumValues), v1.Encoding, v1.DefinitionLevelEncoding
		p.repetitionEncoding = v1.RepetitionLevelEncoding
	case meta.DataPageV2:
		v2 := &h.DataPageHeaderV2.V
		p.rows, p.encoding = int(v2.NumValues), v2.Encoding
		p.repetitionBytes, p.definitionBytes = int(v2.RepetitionLevelsByteLength), int(v2.DefinitionLevelsByteLength)
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			p.codec = meta.Uncompressed
		}
	}
	return p
}

func (p *page) memory() int64 {
	total := int64(p.storedBytes + p.plainBytes)
	if expanders[p.encoding] != nil || p.kind == meta.DictionaryPage {
		total += int64(p.plainBytes) + 16*int64(p.rows)
	}
	return total
}

func (p *page) open(b *buffers) (body, error) {
	if !p.shared {
		return p.parse(b)
	}
	p.once.Do(func() { p.body, p.err = p.parse(new(buffers)) })
	return p.body, p.err
}

// read returns the levels of a version 2 page, and the decompressed rest.
func (p *page) read(b *buffers) (levels, rest []byte, err error) {
	b.stored = padded(b.stored, p.storedBytes)
	if err := p.file.readAt(b.stored, p.offset); err != nil {
		return nil, nil, err
	}
	if p.checksum != 0 && crc32.ChecksumIEEE(b.stored) != p.checksum {
		return nil, nil, damaged("a page does not match its checksum")
	}
	start := p.repetitionBytes + p.definitionBytes
	levels, rest = b.stored[:start], b.stored[start:]
	if p.codec == meta.Uncompressed || len(rest) == 0 {
		return levels, rest, nil
	}
	b.plain = padded(b.plain, p.plainBytes-start)
	return levels, b.plain, decompress(p.codec, b.plain, rest)
}

func (p *page) parse(b *buffers) (body body, err error) {
	levels, values, err := p.read(b)
	if err == nil {
		body.repetitions, values, err = p.cutLevels(p.column.repeated, p.repetitionEncoding, levels[:p.repetitionBytes], values)
	}
	if err == nil {
		body.levels, values, err = p.cutLevels(p.column.defined, p.levelEncoding, levels[p.repetitionBytes:], values)
	}
	if err != nil || len(values) == 0 { // a page of nulls needs no values
		return body, err
	}
	return body, p.parseValues(&body, values, b)
}

func (p *page) parseValues(body *body, values []byte, b *buffers) (err error) {
	const widestCode = 32
	switch boolean := p.column.physical == meta.Boolean; {
	case p.encoding == meta.RLEDictionary || p.encoding == meta.PlainDictionary: //nolint:staticcheck // deprecated, but still written
		if p.dictionary == nil || values[0] > widestCode {
			return errValues
		}
		body.layout, body.runs = runCodes, runs{data: values[1:], width: uint(values[0])}
	case boolean && p.encoding == meta.Plain:
		body.layout, body.runs = runValues, packedBits(values)
	case boolean && p.encoding == meta.RLE:
		values, _, err = cutPrefixed(values)
		body.layout, body.runs = runValues, runs{data: values, width: 1}
	case p.encoding == meta.Plain:
		body.plain = values
	case !boolean && expanders[p.encoding] != nil:
		b.expanded, err = expanders[p.encoding](b.expanded[:0], values, p)
		body.plain = b.expanded
	default:
		return unsupported("values in the encoding "+p.encoding.String(), "write it with another")
	}
	return err
}

// cutPrefixed splits off a part that starts with its length.
func cutPrefixed(data []byte) (part, rest []byte, err error) {
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, nil, errValues
	}
	end := 4 + binary.LittleEndian.Uint32(data)
	return data[4:end], data[end:], nil
}

// dictionary is the dictionary page of a column chunk, decoded when it is first needed.
type dictionary struct {
	*page
	entries vector.Vector
	ascii   bool
}

func (d *dictionary) load() error {
	d.once.Do(func() {
		var data []byte
		if _, data, d.err = d.read(new(buffers)); d.err == nil {
			_, d.err = d.column.readPlain(&d.entries, data, d.rows)
			d.ascii = d.err == nil && isASCII(&d.entries)
		}
	})
	return d.err
}
