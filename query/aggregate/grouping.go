package aggregate

import (
	"slices"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/keys"
)

const (
	// mostCombinations bounds the array that stands in for hashing the rows of a batch.
	mostCombinations = 1024
	// fewGroups is how many passes of SIMD cost less than one that takes a row at a time.
	fewGroups = 8
)

// grouping says which group each row of a batch is in.
type grouping struct {
	ids []uint32
	// few says the same by group, if there are at most fewGroups. It is empty otherwise.
	few []groupRows

	masks        vector.Mask
	combinations []uint32 // for each row, the codes of its keys as one number
	byCode       []uint32
	samples      []uint32 // the first row of each combination
	sampleIDs    []uint32
	sampleKeys   []*vector.Vector
}

type groupRows struct {
	id   uint32
	rows vector.Mask
}

// assign finds the groups of a batch, and adds the new ones to a table.
func (g *grouping) assign(table *keys.Table, columns []*vector.Vector, rows int) {
	g.few = g.few[:0]
	n, ok := g.combine(columns, rows)
	if !ok {
		g.ids = table.Insert(g.ids, columns, rows)
		return
	}
	if n <= fewGroups {
		g.sampleByMask(n)
	} else {
		g.sampleByRow(n)
	}
	if g.sampleKeys == nil {
		g.sampleKeys = newVectors(len(columns))
	}
	for c, column := range columns {
		g.sampleKeys[c].Take(column, g.samples)
	}
	g.sampleIDs = table.Insert(g.sampleIDs, g.sampleKeys, len(g.samples))
	g.byCode = vector.Resize(g.byCode, n)
	for i, row := range g.samples {
		code := g.combinations[row]
		if g.byCode[code] = g.sampleIDs[i]; n <= fewGroups {
			g.few = append(g.few, groupRows{g.sampleIDs[i], g.mask(int(code))})
		}
	}
	g.ids = vector.Resize(g.ids, rows)
	kernel.Translate(g.ids, g.combinations, g.byCode)
}

// combine numbers each row's keys below n, if they are all dictionary codes or close together.
func (g *grouping) combine(columns []*vector.Vector, rows int) (n int, ok bool) {
	g.combinations, n = vector.Zeroed(g.combinations, rows), 1
	for _, v := range columns {
		codes := v.Ints
		if v.Dictionary != nil {
			codes = v.Codes[:rows]
		}
		if len(codes) == 0 || len(v.High) > 0 || uint64(codes[rows/2]-codes[0]+mostCombinations) > 2*mostCombinations {
			return 0, false
		}
		lowest, highest := kernel.MinMax(codes)
		hasNulls := v.CountNulls() > 0
		if uint64(highest-lowest) >= mostCombinations {
			return 0, false
		}
		width := int(highest-lowest) + 1
		if hasNulls {
			width++
		}
		if n *= width; n > min(mostCombinations, max(rows/2, fewGroups)) {
			return 0, false
		}
		kernel.AppendDigit(g.combinations, codes, lowest, uint32(width))
		for i := 0; hasNulls && i < rows; i++ {
			g.combinations[i] += uint32(highest+1-codes[i]) * uint32(vector.Bits(v.Nulls)[i])
		}
	}
	return n, true
}

func (g *grouping) mask(code int) vector.Mask {
	words := vector.MaskWords(len(g.combinations))
	return g.masks[code*words : (code+1)*words]
}

func (g *grouping) sampleByMask(n int) {
	g.masks, g.samples = vector.Zeroed(g.masks, n*vector.MaskWords(len(g.combinations))), g.samples[:0]
	padded := g.combinations // to whole words of a mask, which SIMD takes
	for len(padded)%64 != 0 {
		padded = append(padded, mostCombinations)
	}
	g.combinations = padded[:len(g.combinations)]
	for code := range n {
		mask := g.mask(code)
		kernel.MarkBetween32(mask, padded, uint32(code), uint32(code))
		if !mask.Empty() {
			g.samples = append(g.samples, uint32(slices.Index(g.combinations, uint32(code))))
		}
	}
	slices.Sort(g.samples)
}

func (g *grouping) sampleByRow(n int) {
	var seen [mostCombinations]bool
	g.samples = g.samples[:0]
	for row, code := range g.combinations {
		if !seen[code] {
			if seen[code], g.samples = true, append(g.samples, uint32(row)); len(g.samples) == n {
				return
			}
		}
	}
}

func newVectors(n int) []*vector.Vector {
	vectors := make([]*vector.Vector, n)
	for i := range vectors {
		vectors[i] = new(vector.Vector)
	}
	return vectors
}
