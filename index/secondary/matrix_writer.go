package secondary

import (
	"context"
	"encoding/binary"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
)

// maxStripePages keeps a slice within about a block.
const maxStripePages = 8 * blockSize

// tile holds one word of the filters of a group of pages: at first a page to
// each element, and once transposed a bit of the word to each.
type tile [groupPages]uint64

// writeMatrix writes a filter of so many words for every page, as many pages at
// a time as memory holds, and returns the fields that parseMatrix reads.
func writeMatrix(ctx context.Context, out *blockWriter, s *source, words int, fill filler) ([]byte, error) {
	fit := int(s.Memory/int64(8*words)) - len(s.workers)
	stripePages := max(1, min(fit, maxStripePages)/groupPages) * groupPages
	tiles := make([]tile, ceilDiv(min(stripePages, s.pages()), groupPages)*words)
	for start := 0; start < s.pages() && out.err == nil; start += stripePages {
		end := min(start+stripePages, s.pages())
		if start > 0 {
			clear(tiles)
		}
		err := s.scan(ctx, start, end, func(w *worker, page int, v *vector.Vector) {
			w.filter = vector.Zeroed(w.filter, words)
			fill(w, v)
			group := tiles[(page-start)/groupPages*words:][:words]
			for i, word := range w.filter {
				group[i][uint(page)%groupPages] = word
			}
		}, func(group int) {
			for i := range words {
				tiles[group*words+i].transpose()
			}
		})
		if err != nil {
			return nil, err
		}
		writeStripe(out, tiles, words, end-start)
	}
	return wire.AppendCount(wire.AppendCount(nil, words), stripePages), out.err
}

// writeStripe packs the slices with no padding, which in a file of few pages would outweigh them.
func writeStripe(out *blockWriter, tiles []tile, words, pages int) {
	packed := make([]byte, 0, 8*pages)
	for word := range words {
		// The 64 slices of a word end on a word, so nothing is left pending.
		pending, used := uint64(0), 0
		for bit := range 64 {
			for at, left := word, pages; left > 0; at, left = at+words, left-groupPages {
				piece, n := tiles[at][bit], min(left, groupPages)
				pending |= piece << used
				if used += n; used >= 64 {
					packed = binary.LittleEndian.AppendUint64(packed, pending)
					used -= 64
					pending = piece >> (n - used)
				}
			}
		}
		out.write(packed)
		packed = packed[:0]
	}
}

// transpose swaps bit i of word j with bit j of word i, by swapping ever smaller squares.
func (t *tile) transpose() {
	t.swapSquares(32, 0x00000000FFFFFFFF)
	t.swapSquares(16, 0x0000FFFF0000FFFF)
	t.swapSquares(8, 0x00FF00FF00FF00FF)
	t.swapSquares(4, 0x0F0F0F0F0F0F0F0F)
	t.swapSquares(2, 0x3333333333333333)
	t.swapSquares(1, 0x5555555555555555)
}

func (t *tile) swapSquares(side uint, mask uint64) {
	for i := uint(0); i < 64; i = (i + side + 1) &^ side {
		differ := (t[i]>>side ^ t[i|side]) & mask
		t[i] ^= differ << side
		t[i|side] ^= differ
	}
}
