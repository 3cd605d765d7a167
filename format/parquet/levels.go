package parquet

import (
	"math/bits"

	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
)

// levelBatch is how many levels are decoded at a time, since a few bytes can stand for billions.
const levelBatch = 1024

var errLevels = damaged("its nested values do not add up to its rows")

// cutLevels opens a stream of levels up to greatest. A version 2 page keeps it apart, and a version 1 page ahead of its values.
func (p *page) cutLevels(greatest int64, encoding meta.Encoding, apart, values []byte) (levels runs, rest []byte, err error) {
	width := uint(bits.Len64(uint64(greatest)))
	switch size := (p.rows*int(width) + 7) / 8; {
	case greatest == 0:
		return runs{repeats: p.rows}, values, nil
	case p.kind == meta.DataPageV2:
		return runs{data: apart, width: width}, values, nil
	case encoding == meta.BitPacked && size <= len(values):
		return runs{data: lowBitsFirst(values[:size], width), width: width, groups: (p.rows + 7) / 8}, values[size:], nil
	}
	apart, values, err = cutPrefixed(values)
	return runs{data: apart, width: width}, values, err
}

// lowBitsFirst repacks the old BIT_PACKED encoding, which starts each byte and each value at its highest bit.
func lowBitsFirst(src []byte, width uint) []byte {
	dst := padded(nil, len(src)+int(width))
	for at := range 8 * uint(len(src)) {
		to := at - at%width + width - 1 - at%width
		dst[to/8] |= src[at/8] >> (7 - at%8) & 1 << (to % 8)
	}
	return dst
}

// levelReader finds where rows start among a page's repetition levels.
type levelReader struct {
	runs          runs
	buffer, ahead []int64
}

// pass goes over the entries, of the left that the page has, before the start of one row more than most.
func (r *levelReader) pass(left, most int) (entries, rows int, err error) {
	for entries < left {
		if len(r.ahead) == 0 {
			r.buffer = vector.Resize(r.buffer, min(left-entries, levelBatch))
			if err := r.runs.read(r.buffer); err != nil {
				return 0, 0, err
			}
			r.ahead = r.buffer
		}
		for i, level := range r.ahead {
			if level != 0 {
				continue
			}
			if rows == most {
				r.ahead = r.ahead[i:]
				return entries + i, rows, nil
			}
			rows++
		}
		entries, r.ahead = entries+len(r.ahead), nil
	}
	return entries, rows, nil
}

// takeRepeated takes the entries of so many rows. The last row may run on into further pages.
func (w *walker) takeRepeated(dst *columnSlice, rows int) error {
	for rows > 0 || w.pageLeft == 0 && w.chunkRows > 0 {
		if w.pageLeft == 0 {
			if err := w.openRepetitions(); err != nil {
				return err
			}
		}
		entries, started, err := w.repetitions.pass(w.pageLeft, rows)
		if err != nil {
			return err
		}
		if entries > 0 {
			w.give(dst, entries)
		}
		rows, w.groupRows = rows-started, w.groupRows-int64(started)
		if ended := w.pageLeft == 0 && w.chunkRows == 0; w.groupRows < 0 || ended && w.groupRows > 0 || w.pageLeft > 0 && w.groupRows == 0 {
			return errLevels
		}
	}
	return nil
}

// openRepetitions reads the next page for its repetition levels, which alone tell how many rows it has.
func (w *walker) openRepetitions() error {
	if err := w.nextDataPage(); err != nil {
		return err
	}
	p := w.page
	levels, values, err := p.read(&w.buffers)
	if err == nil {
		w.repetitions.runs, _, err = p.cutLevels(p.column.repeated, p.repetitionEncoding, levels[:p.repetitionBytes], values)
	}
	return err
}

// printedBytes estimates what a nested leaf adds to a row's JSON, beyond its size in the file.
func (f *File) printedBytes(column int, chunk *meta.ColumnMetaData, rows int64) int64 {
	const punctuationAndDigits = 12
	each := int64(punctuationAndDigits + f.leaves[column].keyBytes)
	w := walker{file: f, column: column, chunk: chunk, offset: chunkStart(chunk), end: chunkStart(chunk) + chunk.TotalCompressedSize}
	if first, err := w.nextPage(); err == nil && first.kind == meta.DictionaryPage { // the real walker reports any error
		each += int64(first.plainBytes / max(first.rows, 1))
	}
	return int64(min(float64(each)*float64(chunk.NumValues)/float64(rows), limits.RowBytes))
}
