package secondary

import (
	"encoding/binary"
	"math/bits"

	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
)

// matrix is the filters of a file's pages, transposed. Within a stripe of pages,
// one slice holds the same bit of every page's filter. So testing a feature on
// thousands of pages is an AND of a few short slices that lie close together.
type matrix struct {
	pageMap
	in          *blockReader
	words       int // in each filter
	stripePages int
}

func parseMatrix(r *wire.Reader, in *blockReader, file *format.File) matrix {
	m := matrix{newPageMap(file), in, r.Count(maxFilterWords), r.Count(maxStripePages)}
	r.Require(m.words > 0 && m.stripePages > 0)
	return m
}

// find lists the rows of the pages that seem to have every feature of some alternative.
func (m *matrix) find(alternatives [][]uint64) (rows []Span, answered bool, err error) {
	var found, having vector.Mask
	for start := 0; start < m.pages(); start += m.stripePages {
		pages := min(m.stripePages, m.pages()-start)
		found = vector.Zeroed(found, vector.MaskWords(pages))
		for _, features := range alternatives {
			having = vector.Zeroed(having, len(found))
			having.AddRange(0, pages)
			if err := m.narrow(having, start, pages, features); err != nil {
				return nil, false, err
			}
			found.Or(having)
		}
		for _, page := range found.Rows(nil) {
			span := m.span(start + int(page))
			rows = appendSpan(rows, span.Start, span.End)
		}
	}
	return rows, true, nil
}

// narrow removes, from some pages of the stripe at start, those that lack a feature.
func (m *matrix) narrow(having vector.Mask, start, pages int, features []uint64) error {
	for _, feature := range features {
		first := 64 * (int64(start)*int64(m.words) + int64(featureWord(feature, m.words))*int64(pages))
		for mask := featureMask(feature); mask != 0 && !having.Empty(); mask &= mask - 1 {
			bit := first + int64(bits.TrailingZeros64(mask)*pages)
			slice, err := m.in.bytes(bit/8, ceilDiv(int(bit%8)+pages, 8))
			if err != nil {
				return err
			}
			andBits(having, slice, uint(bit%8))
		}
	}
	return nil
}

// andBits intersects a mask with packed bits, after the first few.
func andBits(mask vector.Mask, packed []byte, skip uint) {
	for i := range mask {
		rest := packed[8*i:]
		if len(rest) < 9 {
			var padded [9]byte
			copy(padded[:], rest)
			rest = padded[:]
		}
		mask[i] &= binary.LittleEndian.Uint64(rest)>>skip | uint64(rest[8])<<(64-skip)
	}
}
