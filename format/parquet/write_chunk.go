package parquet

import (
	"encoding/binary"

	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/format/vector"
)

// A page ends after the batch that brings it to either size.
const (
	writtenPageValues = 16 << 10
	writtenPageBytes  = 1 << 20
	// openValues bounds the open pages of all columns together, so those of a wide table are shorter.
	openValues = 512 << 10
)

// chunkWriter encodes one leaf of a row group. It writes dictionary codes for
// as long as they pay, and plain values from then on.
type chunkWriter struct {
	leaf       *outLeaf
	pages      *pageWriter
	pageValues int

	// The open page.
	count, present           int
	defined                  vector.Mask // of a flat column, unless no value is null
	definitions, repetitions []int32     // of a nested one
	codes                    []int32
	plain                    []byte

	dictionary outDictionary
	isPlain    bool
	hasCodes   bool
	bounds     outBounds

	head, body              []byte // the dictionary page, and the data pages
	values, nulls, rawBytes int64
}

func (c *chunkWriter) reset() {
	c.head, c.body, c.values, c.nulls, c.rawBytes = c.head[:0], c.body[:0], 0, 0, 0
	c.isPlain, c.hasCodes, c.bounds = false, false, outBounds{}
	c.dictionary.reset()
}

// appendFlat adds the rows of a column that is not nested.
func (c *chunkWriter) appendFlat(v *vector.Vector) error {
	rows, present := v.Len(), c.pages.withoutNulls(v)
	if err := c.appendValues(present); err != nil {
		return err
	}
	if present.Len() < rows || len(c.defined) > 0 {
		isFirst := len(c.defined) == 0
		if c.defined = append(c.defined, make(vector.Mask, vector.MaskWords(c.count+rows)-len(c.defined))...); isFirst {
			c.defined.AddRange(0, c.count)
		}
		if present.Len() == rows {
			c.defined.AddRange(c.count, c.count+rows)
		} else {
			for _, row := range c.pages.rows {
				c.defined.Add(c.count + int(row))
			}
		}
	}
	return c.advance(rows, present.Len())
}

// appendNested adds whole rows of a leaf below a nested column.
func (c *chunkWriter) appendNested(present *vector.Vector, definitions, repetitions []int32) error {
	if err := c.appendValues(present); err != nil {
		return err
	}
	c.definitions, c.repetitions = append(c.definitions, definitions...), append(c.repetitions, repetitions...)
	return c.advance(len(definitions), present.Len())
}

func (c *chunkWriter) appendValues(v *vector.Vector) error {
	if v.Len() == 0 {
		return nil
	}
	if !c.isPlain {
		if codes, ok := c.dictionary.appendCodes(c.codes, v, c.leaf, &c.bounds); ok {
			c.codes = codes
			return nil
		}
		if err := c.endPage(); err != nil {
			return err
		}
		c.isPlain = true
	}
	c.bounds.add(v)
	c.plain = c.leaf.appendPlain(c.plain, v)
	return nil
}

func (c *chunkWriter) advance(values, present int) error {
	c.count, c.values, c.nulls = c.count+values, c.values+int64(values), c.nulls+int64(values-present)
	if c.present += present; c.count >= writtenPageValues || max(c.present, len(c.definitions)) >= c.pageValues || len(c.plain) >= writtenPageBytes {
		return c.endPage()
	}
	return nil
}

func (c *chunkWriter) endPage() (err error) {
	if c.count == 0 {
		return nil
	}
	raw, encoding := c.pages.raw[:0], meta.Plain
	raw = appendLevels(raw, c.repetitions, c.count, c.leaf.repetition)
	if len(c.defined) > 0 {
		raw = appendDefined(raw, c.defined, c.count)
	} else {
		raw = appendLevels(raw, c.definitions, c.count, c.leaf.definition)
	}
	switch {
	case len(c.codes) > 0:
		width := widthOf(int32(max(c.dictionary.entries-1, 1)))
		raw, encoding, c.hasCodes = appendHybrid(append(raw, byte(width)), c.codes, width), meta.RLEDictionary, true
	case c.leaf.physical == meta.Boolean:
		raw = appendBits(raw, c.plain)
	default:
		raw = append(raw, c.plain...)
	}
	c.pages.raw = raw
	c.body, err = c.pages.appendPage(c.body, dataPageHeader(c.count, encoding), raw, &c.rawBytes)
	c.present, c.defined = 0, c.defined[:0]
	c.count, c.definitions, c.repetitions, c.codes, c.plain = 0, c.definitions[:0], c.repetitions[:0], c.codes[:0], c.plain[:0]
	return err
}

// appendLevels writes count levels of up to most. With none listed, all are most.
func appendLevels(dst []byte, levels []int32, count int, most int32) []byte {
	if most == 0 {
		return dst
	}
	start := len(dst)
	if dst = append(dst, 0, 0, 0, 0); len(levels) == 0 {
		dst = appendRepeats(dst, most, count, widthOf(most))
	} else {
		dst = appendHybrid(dst, levels, widthOf(most))
	}
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

// appendDefined is appendLevels for levels that are bits already.
func appendDefined(dst []byte, defined vector.Mask, count int) []byte {
	start, size := len(dst), (count+7)/8
	dst = binary.AppendUvarint(append(dst, 0, 0, 0, 0), uint64(size)<<1|1)
	end := len(dst) + size
	for _, word := range defined {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	binary.LittleEndian.PutUint32(dst[start:], uint32(end-start-4))
	return dst[:end]
}

func (c *chunkWriter) seal() (err error) {
	if err = c.endPage(); err == nil && c.hasCodes {
		c.head, err = c.pages.appendPage(c.head, dictionaryPageHeader(c.dictionary.entries), c.dictionary.plain, &c.rawBytes)
	}
	c.dictionary.source = nil // it belongs to a cache
	return err
}

func (c *chunkWriter) metadata(offset int64) meta.ColumnMetaData {
	m := meta.ColumnMetaData{
		Type: c.leaf.physical, PathInSchema: c.leaf.path, Codec: meta.Snappy, NumValues: c.values,
		Encoding:              []meta.Encoding{meta.Plain, meta.RLE},
		TotalUncompressedSize: c.rawBytes, TotalCompressedSize: int64(len(c.head) + len(c.body)),
		DataPageOffset: offset + int64(len(c.head)), Statistics: c.bounds.statistics(c.leaf, c.nulls),
	}
	if c.hasCodes {
		m.DictionaryPageOffset, m.Encoding = offset, append(m.Encoding, meta.RLEDictionary)
	}
	return m
}
