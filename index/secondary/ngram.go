package secondary

import (
	"context"
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"

	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
	"example.com/tablefs/sqlfilter/predicate"
)

// gramLengths are the lengths, in bytes, of the substrings that may be indexed.
// A page of ordinary text has nearly every trigram of its language, and a page
// of digits every one there is, so an index goes on to longer grams for as long
// as the shorter ones mostly repeat within a page.
var gramLengths = []byte{3, 5, 10, 20}

const (
	maxGramLength = 32
	// bitsPerGram is low since a search tests many grams, and each must pass.
	bitsPerGram = 6
	// maxSearchGrams bounds the reads for a long pattern.
	maxSearchGrams = 64
)

// padGrams lets gramFeature load whole words at the end of the text.
func padGrams(text []byte) []byte { return slices.Grow(text, maxGramLength) }

// gramFeature hashes the n bytes at a position of padded text.
func gramFeature(text []byte, at, n int) uint64 {
	gram := text[at : at+maxGramLength]
	hash := binary.LittleEndian.Uint64(gram)
	if n <= 8 {
		return mix(hash<<((64-8*n)&63) + uint64(n))
	}
	// The last word overlaps the one before it.
	for next := 8; next < n; next += 8 {
		hash = hash*0x2545F4914F6CDD1D + hash>>32 + binary.LittleEndian.Uint64(gram[min(next, n-8):])
	}
	return mix(hash)
}

func addGrams(lengths ...byte) filler {
	return func(w *worker, v *vector.Vector) {
		f := w.filter
		for i := range v.Spans {
			if v.IsNull(i) {
				continue
			}
			text := padGrams(predicate.AppendLower(w.lower[:0], v.Bytes(i)))
			for _, n := range lengths {
				for at := 0; at+int(n) <= len(text); at++ {
					f.add(gramFeature(text, at, int(n)))
				}
			}
			w.lower = text
		}
	}
}

// chooseGrams picks the lengths to index, and estimates the grams of a full page.
func chooseGrams(s *source) (lengths []byte, perPage float64, err error) {
	for _, n := range gramLengths {
		var all, distinct, most float64
		err := s.sample(func(w *worker, v *vector.Vector) {
			grams := 0
			for i, span := range v.Spans {
				if !v.IsNull(i) {
					grams += max(0, span.Len()-int(n)+1)
				}
			}
			found := w.distinctFeatures(v, grams, addGrams(n))
			all, distinct, most = all+float64(grams), distinct+found, max(most, found)
		})
		if err != nil {
			return nil, 0, err
		}
		if lengths, perPage = append(lengths, n), perPage+most; distinct >= all/2 {
			break
		}
	}
	return lengths, perPage, nil
}

func buildNGram(ctx context.Context, out *blockWriter, s *source) ([]byte, error) {
	lengths, perPage, err := chooseGrams(s)
	if err != nil {
		return nil, err
	}
	fields, err := writeMatrix(ctx, out, s, s.filterWords(perPage*bitsPerGram), addGrams(lengths...))
	return wire.AppendSized(wire.AppendSized(fields, lengths), unicode.Version), err
}

type ngram struct {
	matrix
	lengths []byte
	// sameCases says that the text was lowered by the tables of Unicode that are in use now.
	sameCases bool
}

func parseNGram(r *wire.Reader, in *blockReader, file *format.File) structure {
	g := &ngram{parseMatrix(r, in, file), slices.Clone(r.Sized()), string(r.Sized()) == unicode.Version}
	for _, n := range g.lengths {
		r.Require(n > 0 && n <= maxGramLength)
	}
	return g
}

func (g *ngram) like(pattern *predicate.Pattern) ([]Span, bool, error) {
	literals := slices.DeleteFunc(pattern.LowerLiterals(), func(literal []byte) bool {
		return !g.sameCases && slices.Max(literal) >= utf8.RuneSelf
	})
	var features []uint64
	for _, n := range slices.Backward(g.lengths) { // Longer grams are rarer, so they go first.
		for _, literal := range literals {
			literal = padGrams(literal)
			for at := 0; at+int(n) <= len(literal); at++ {
				features = append(features, gramFeature(literal, at, int(n)))
			}
		}
	}
	if len(features) == 0 {
		return nil, false, nil
	}
	// What is rare may be anywhere in a long pattern, so its grams are thinned evenly.
	kept := min(len(features), maxSearchGrams)
	for i := range kept {
		features[i] = features[i*len(features)/kept]
	}
	return g.find([][]uint64{features[:kept]})
}

func (*ngram) inSet(predicate.Set) ([]Span, bool, error) { return nil, false, nil }
