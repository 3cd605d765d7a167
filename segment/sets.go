package segment

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// Set holds load ids, or the ordinals of rows within one load. A Set that this
// package returns is shared, and must not be modified.
type Set = roaring64.Bitmap

// LoadRows is some rows of one load.
type LoadRows struct {
	Load uint64
	Rows *Set
}

func (c *coder) set(v **Set) {
	if *v == nil {
		*v = new(Set)
	}
	var stored string
	if !c.reading && !(*v).IsEmpty() {
		bytes, _ := (*v).ToBytes() // writing to memory cannot fail
		stored = string(bytes)
	}
	if text(c, &stored); c.reading && stored != "" {
		c.in.Require((*v).UnmarshalBinary([]byte(stored)) == nil)
	}
}

// packed stores ranges of consecutive numbers as their ends.
func packed(s *Set) *Set {
	s.RunOptimize()
	return s
}

func count(s *Set) int64 {
	if s == nil {
		return 0
	}
	return int64(s.GetCardinality())
}

// rowSets is sorted by load, has no empty set, and never changes.
type rowSets []LoadRows

func (r *rowSets) code(c *coder) {
	list(c, (*[]LoadRows)(r), func(l *LoadRows, c *coder) {
		number(c, &l.Load)
		c.set(&l.Rows)
	})
}

func (r rowSets) search(load uint64) (int, bool) {
	return slices.BinarySearchFunc(r, load, func(l LoadRows, id uint64) int { return cmp.Compare(l.Load, id) })
}

func (r rowSets) of(load uint64) *Set {
	if i, found := r.search(load); found {
		return r[i].Rows
	}
	return nil
}

// within returns the sets of some loads.
func (r rowSets) within(loads *Set) (found rowSets) {
	if len(r) == 0 || loads.IsEmpty() {
		return nil
	}
	first, _ := r.search(loads.Minimum())
	last := loads.Maximum()
	for _, l := range r[first:] {
		if l.Load > last {
			break
		}
		if loads.Contains(l.Load) {
			found = append(found, l)
		}
	}
	return found
}

// plus returns the union. The other sets may be in any order, and repeat a load.
func (r rowSets) plus(other []LoadRows) rowSets {
	if len(other) > 0 {
		r = slices.Clone(r)
	}
	for _, l := range other {
		switch i, found := r.search(l.Load); {
		case count(l.Rows) == 0:
		case found:
			r[i].Rows = packed(roaring64.Or(r[i].Rows, l.Rows))
		default:
			r = slices.Insert(r, i, LoadRows{l.Load, packed(l.Rows.Clone())})
		}
	}
	return r
}

func (r rowSets) minus(other rowSets) rowSets {
	if len(other) == 0 {
		return r
	}
	r = slices.Clone(r)
	for _, l := range other {
		switch i, found := r.search(l.Load); {
		case !found:
		case r[i].Rows == l.Rows:
			r[i].Rows = new(Set)
		default:
			r[i].Rows = packed(roaring64.AndNot(r[i].Rows, l.Rows))
		}
	}
	return slices.DeleteFunc(r, func(l LoadRows) bool { return l.Rows.IsEmpty() })
}

// common returns the rows that both have.
func (r rowSets) common(other rowSets) (both rowSets) {
	for _, l := range r {
		if rows := other.of(l.Load); rows != nil && rows.Intersects(l.Rows) {
			both = append(both, LoadRows{l.Load, packed(roaring64.And(rows, l.Rows))})
		}
	}
	return both
}

func (r rowSets) count() (rows int64) {
	for _, l := range r {
		rows += count(l.Rows)
	}
	return rows
}

func (r rowSets) equal(other rowSets) bool {
	return slices.EqualFunc(r, other, func(a, b LoadRows) bool { return a.Load == b.Load && sameSet(a.Rows, b.Rows) })
}

func sameSet(a, b *Set) bool { return a == b || a != nil && b != nil && a.Equals(b) }
