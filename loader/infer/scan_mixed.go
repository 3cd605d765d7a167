package infer

import (
	"math/bits"
	"sync/atomic"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// sizeSet has a bit for each size of number that a column's evidence has, or is about to get.
// Sizes add only to maxima, so unlike the rest of a shape they need not be met again on each page.
type sizeSet [kernel.Sizes / 32]atomic.Uint32

func (s *sizeSet) has(size uint32) bool { return s[size/32].Load()>>(size%32)&1 != 0 }

func (s *sizeSet) add(size uint32) { s[size/32].Or(1 << (size % 32)) }

// lazySizes takes no room in a column that has no mixed numbers.
type lazySizes struct{ set atomic.Pointer[sizeSet] }

func (l *lazySizes) get() *sizeSet {
	if l.set.Load() == nil {
		fresh := new(sizeSet)
		fresh.add(0) // of an empty cell
		l.set.CompareAndSwap(nil, fresh)
	}
	return l.set.Load()
}

// mixedScanner converts numbers of any length, scale and exponent, a group at a time.
type mixedScanner struct {
	on         bool
	detours    int          // cells that were converted singly
	sizes      *lazySizes   // nil if no evidence is wanted
	stops      kernel.Shape // the flags that are new to the page, and those of cells that do not fit
	unfit      kernel.Shape
	first, end int // the rows in group
	group      kernel.Numbers
}

const (
	newFlags = kernel.Present | kernel.Negative | kernel.Marked | kernel.Ambiguous | kernel.Scientific | kernel.Huge
	doubts   = kernel.MayOverprint | kernel.MayLose
)

func (m *mixedScanner) init(r *Reading, sizes *lazySizes) {
	m.sizes, m.on = sizes, r.typ.Kind == types.Double && r.unit == ""
	switch {
	case r.typ.Kind != types.Double:
		m.unfit = kernel.Declined | kernel.Scientific
	case r.declared:
		m.unfit = kernel.Declined | kernel.Tied
	default:
		m.unfit = kernel.Declined | kernel.Tied | kernel.MayLose
	}
	if m.stops = m.unfit; sizes != nil {
		m.stops |= newFlags | doubts
	}
}

// tolerate stops asking about long numbers whose fidelity is no worse than one that the evidence has.
func (m *mixedScanner) tolerate(k known) {
	m.stops = m.stops&^[...]kernel.Shape{cell.Noisy: kernel.MayOverprint, cell.Lossy: doubts}[k.fidelity] | m.unfit
	if !k.measured {
		m.stops |= kernel.Scientific // each may be a code, or rounded
	}
}

// mixed converts cells from i on, and returns the index at which it stopped.
func (s *scanner) mixed(i int) int {
	m := &s.numbers.mixed
	for i < len(s.spans) {
		if i >= m.end {
			m.first, m.end = i, min(i+kernel.NumberGroup, len(s.spans))
			m.group.Parse(s.spans[i:], s.data, s.numbers.mark)
		}
		from := i - m.first
		shapes := m.group.Shapes[from : m.end-m.first]
		shapes = shapes[:m.familiar(shapes)]
		if s.numbers.double {
			i += copy(s.dst.Ints[i:], m.group.Keys[from:from+len(shapes)])
		} else {
			i += s.numbers.scaleAll(s.dst, i, m.group.Digits[from:], shapes)
		}
		if i < m.end {
			m.meet(m.group.Shapes[i-m.first])
			break
		}
	}
	return i
}

// familiar counts the leading shapes that fit and add nothing to the evidence.
func (m *mixedScanner) familiar(shapes []kernel.Shape) int {
	stops, sizes := m.stops, (*sizeSet)(nil)
	if m.sizes != nil {
		sizes = m.sizes.get()
	}
	for i, shape := range shapes {
		if shape&stops != 0 || sizes != nil && !sizes.has(shape.Size()) {
			return i
		}
	}
	return len(shapes)
}

// meet notes a cell that is on its way to the general parser.
func (m *mixedScanner) meet(shape kernel.Shape) {
	if m.sizes != nil && shape&m.unfit == 0 {
		m.stops &^= shape & newFlags
		m.sizes.get().add(shape.Size())
	}
}

// scaleAll stores exact numbers from a row on, and returns how many it did before one that does not fit.
func (s *numberScanner) scaleAll(dst *vector.Vector, first int, digits []uint64, shapes []kernel.Shape) int {
	out, digits := dst.Ints[first:][:len(shapes)], digits[:len(shapes)]
	scale, greatest := s.scale, s.greatest
	for i, shape := range shapes {
		missing := uint(scale - shape.Scale())
		if missing >= uint(len(uint64Powers)) {
			if shape != 0 {
				return i
			}
			missing = 0
		}
		high, low := bits.Mul64(digits[i], uint64Powers[missing])
		minus := vector.Bit(shape&kernel.Negative != 0)
		out[i] = int64(low) ^ -minus + minus
		if (high != 0 || low > greatest) && !storeWide(dst, first+i, types.Int128{Hi: int64(high), Lo: low}, minus) {
			return i
		}
	}
	return len(shapes)
}

func storeWide(dst *vector.Vector, row int, magnitude types.Int128, minus int64) bool {
	if dst.Type.Kind != types.Decimal || magnitude.Cmp(types.Pow10(int(dst.Type.Precision))) >= 0 {
		return false
	}
	if minus != 0 {
		magnitude = magnitude.Neg()
	}
	dst.Set(row, magnitude.Value())
	return true
}

var uint64Powers = func() (powers [int64Digits + 1]uint64) {
	for n := range powers {
		powers[n] = pow10(n)
	}
	return powers
}()
