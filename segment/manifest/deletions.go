package manifest

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/internal/wire"
	"example.com/tablefs/segment/internal/codec"
)

// Deletions is the deleted rows of all of a table's loads. It never changes. Each upsert adds to it, so it
// is cut into leaves that versions share, and takes a few bytes for a load that is deleted whole or in few places.
type Deletions struct{ leaves []*leaf }

const (
	leafLoads = 256
	// packedRows is the most scattered rows of one load that a leaf lists.
	packedRows = 32
)

// leaf covers the loads from number*leafLoads on, and is never empty. Equal content has equal fields.
type leaf struct {
	number uint64
	packed []byte  // runs in order, each as its load's low byte, its first ordinal and its length
	large  RowSets // of the other loads
}

// run is consecutive ordinals of one load.
type run struct{ load, first, length uint64 }

func (r run) appendTo(dst []byte) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(append(dst, byte(r.load%leafLoads)), r.first), r.length)
}

func (l *leaf) runs(yield func(run) bool) {
	for in := wire.NewReader(l.packed); in.Len() > 0 && in.OK(); {
		if !yield(run{l.number*leafLoads + uint64(in.Byte()), in.Uvarint(), in.Uvarint()}) {
			return
		}
	}
}

// sets returns those of the loads that are wanted.
func (l *leaf) sets(wanted func(load uint64) bool) (found RowSets) {
	for r := range l.runs {
		if !wanted(r.load) {
			continue
		}
		if len(found) == 0 || found[len(found)-1].Load != r.load {
			found = append(found, LoadRows{r.load, new(Set)})
		}
		found[len(found)-1].Rows.AddRange(r.first, r.first+r.length)
	}
	for _, set := range l.large {
		if wanted(set.Load) {
			i, _ := found.search(set.Load)
			found = slices.Insert(found, i, set)
		}
	}
	return found
}

// with returns the leaf in which some loads have other sets, which may be empty.
func (l *leaf) with(changed RowSets) *leaf {
	next := &leaf{number: l.number, packed: make([]byte, 0, len(l.packed)+8)}
	next.large = slices.DeleteFunc(slices.Clone(l.large), func(set LoadRows) bool { return changed.Of(set.Load) != nil })
	rest := changed
	for r := range l.runs {
		for ; len(rest) > 0 && rest[0].Load < r.load; rest = rest[1:] {
			next.add(rest[0])
		}
		if len(rest) == 0 || rest[0].Load != r.load {
			next.packed = r.appendTo(next.packed)
		}
	}
	for _, set := range rest {
		next.add(set)
	}
	return next
}

func (l *leaf) add(set LoadRows) {
	switch rows := set.Rows.GetCardinality(); {
	case rows == 0:
	case rows == set.Rows.Maximum()-set.Rows.Minimum()+1:
		l.packed = run{set.Load, set.Rows.Minimum(), rows}.appendTo(l.packed)
	case rows <= packedRows:
		for _, ordinal := range set.Rows.ToArray() {
			l.packed = run{set.Load, ordinal, 1}.appendTo(l.packed)
		}
	default:
		i, _ := l.large.search(set.Load)
		l.large = slices.Insert(l.large, i, set)
	}
}

func (d Deletions) search(load uint64) (int, bool) {
	return slices.BinarySearchFunc(d.leaves, load/leafLoads, func(l *leaf, number uint64) int { return cmp.Compare(l.number, number) })
}

// leafOf returns an empty leaf if there is none.
func (d Deletions) leafOf(load uint64) *leaf {
	if i, found := d.search(load); found {
		return d.leaves[i]
	}
	return &leaf{number: load / leafLoads}
}

// Of returns the deleted ordinals of a load, or nil.
func (d Deletions) Of(load uint64) *Set {
	return d.leafOf(load).sets(func(other uint64) bool { return other == load }).Of(load)
}

// Around leaves out the leaves that lie before or after all of some loads.
func (d Deletions) Around(loads *Set) Deletions {
	if len(d.leaves) == 0 || loads.IsEmpty() {
		return Deletions{}
	}
	first, _ := d.search(loads.Minimum())
	end, _ := d.search(loads.Maximum() + leafLoads)
	return Deletions{slices.Clone(d.leaves[first:end])}
}

// Within returns the sets of some loads.
func (d Deletions) Within(loads *Set) RowSets {
	return d.Around(loads).Beyond(Deletions{}, loads.Contains)
}

// Beyond returns the rows of the wanted loads that other lacks. It costs little where the two share leaves.
func (d Deletions) Beyond(other Deletions, wanted func(load uint64) bool) (found RowSets) {
	for _, ours := range d.leaves {
		theirs := other.leafOf(ours.number * leafLoads)
		if ours == theirs {
			continue
		}
		var differs [leafLoads]bool
		ours.markDifferences(theirs, &differs)
		for i, is := range differs {
			differs[i] = is && wanted(ours.number*leafLoads+uint64(i))
		}
		if changed := func(load uint64) bool { return differs[load%leafLoads] }; differs != [leafLoads]bool{} {
			found = append(found, ours.sets(changed).minus(theirs.sets(changed))...)
		}
	}
	return found
}

// markDifferences marks at least the loads of which l has a row that other lacks.
func (l *leaf) markDifferences(other *leaf, differs *[leafLoads]bool) {
	for _, set := range l.large {
		differs[set.Load%leafLoads] = !sameSet(set.Rows, other.large.Of(set.Load))
	}
	// A change leaves most runs as they are, so equal bytes are passed over unread.
	for ours, theirs := l.packed, other.packed; len(ours) > 0 && !bytes.Equal(ours, theirs); {
		switch first := ours[:runBytes(ours)]; {
		case bytes.HasPrefix(theirs, first):
			ours, theirs = ours[len(first):], theirs[len(first):]
		case len(theirs) > 0 && theirs[0] < first[0]:
			theirs = theirs[runBytes(theirs):]
		default:
			differs[first[0]], ours = true, ours[len(first):]
		}
	}
}

// runBytes is the length of the first run.
func runBytes(packed []byte) int {
	n := 1
	for numbers := 0; numbers < 2 && n < len(packed); n++ {
		numbers += int(^packed[n] >> 7)
	}
	return n
}

// counts yields the numbers of deleted rows of some loads, in parts.
func (d Deletions) counts(loads *Set) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for _, l := range d.Around(loads).leaves {
			for _, set := range l.large {
				if loads.Contains(set.Load) && !yield(count(set.Rows)) {
					return
				}
			}
			for r := range l.runs {
				if loads.Contains(r.load) && !yield(int64(r.length)) {
					return
				}
			}
		}
	}
}

// CountIn counts the deleted rows of some loads.
func (d Deletions) CountIn(loads *Set) (rows int64) {
	for n := range d.counts(loads) {
		rows += n
	}
	return rows
}

// AnyIn reports whether one of some loads has a deleted row.
func (d Deletions) AnyIn(loads *Set) bool {
	for range d.counts(loads) {
		return true
	}
	return false
}

// Among returns those of some rows that are deleted.
func (d Deletions) Among(rows RowSets) (both RowSets) {
	for _, l := range rows {
		if deleted := d.Of(l.Load); deleted != nil && deleted.Intersects(l.Rows) {
			both = append(both, LoadRows{l.Load, Packed(roaring64.And(deleted, l.Rows))})
		}
	}
	return both
}

// edited returns the deletions without some rows, and then with others.
func (d Deletions) edited(undeleted, deleted RowSets) Deletions {
	if len(undeleted)+len(deleted) > 0 {
		d.leaves = slices.Clone(d.leaves)
	}
	for some := range undeleted.byLeaf {
		d.replace(some, RowSets.minus)
	}
	for some := range deleted.byLeaf {
		d.replace(some, func(old, more RowSets) RowSets { return old.plus(more) })
	}
	return d
}

func (r RowSets) byLeaf(yield func(RowSets) bool) {
	for len(r) > 0 {
		n, _ := r.search((r[0].Load/leafLoads + 1) * leafLoads)
		if !yield(r[:n]) {
			return
		}
		r = r[n:]
	}
}

// replace changes the leaf of some rows in place.
func (d *Deletions) replace(rows RowSets, combine func(old, rows RowSets) RowSets) {
	old := d.leafOf(rows[0].Load)
	now, changed := combine(old.sets(func(load uint64) bool { return rows.Of(load) != nil }), rows), slices.Clone(rows)
	for i, l := range changed {
		changed[i].Rows = cmp.Or(now.Of(l.Load), new(Set))
	}
	i, found := d.search(rows[0].Load)
	if found {
		d.leaves = slices.Delete(d.leaves, i, i+1)
	}
	if next := old.with(changed); len(next.packed)+len(next.large) > 0 {
		d.leaves = slices.Insert(d.leaves, i, next)
	}
}

// Finder answers for one row after another, in any order. It serves one goroutine.
type Finder struct {
	deletions Deletions
	unpacked  map[uint64]*unpackedLeaf

	load  uint64 // the last that was asked for; no load has id 0
	runs  []run
	large *Set
}

type unpackedLeaf struct {
	runs   []run
	starts [leafLoads + 1]uint16 // of each load's runs
	large  RowSets
}

// Finder returns a new one.
func (d Deletions) Finder() *Finder {
	return &Finder{deletions: d, unpacked: map[uint64]*unpackedLeaf{}}
}

// Has reports whether a row is deleted.
func (f *Finder) Has(load, ordinal uint64) bool {
	if load != f.load {
		l := f.unpack(load)
		f.load, f.runs, f.large = load, l.runs[l.starts[load%leafLoads]:l.starts[load%leafLoads+1]], l.large.Of(load)
	}
	for _, r := range f.runs {
		if ordinal-r.first < r.length {
			return true
		}
	}
	return f.large != nil && f.large.Contains(ordinal)
}

func (f *Finder) unpack(load uint64) *unpackedLeaf {
	const mostLeaves = 256
	l := f.unpacked[load/leafLoads]
	if l != nil {
		return l
	}
	if len(f.unpacked) == mostLeaves {
		clear(f.unpacked)
	}
	packed := f.deletions.leafOf(load)
	l = &unpackedLeaf{runs: make([]run, 0, len(packed.packed)/3), large: packed.large}
	for r := range packed.runs {
		l.runs = append(l.runs, r)
		l.starts[r.load%leafLoads+1]++
	}
	for i := range leafLoads {
		l.starts[i+1] += l.starts[i]
	}
	f.unpacked[load/leafLoads] = l
	return l
}

// code stores leaves in format 2, and a set for each load in format 1.
func (d *Deletions) code(c *codec.Coder, format uint32) {
	if format >= leavesFormat {
		codec.Pointers(c, &d.leaves, func(l *leaf, c *codec.Coder) {
			codec.Number(c, &l.number)
			codec.Text(c, &l.packed)
			l.large.code(c)
		})
		return
	}
	sets := d.Beyond(Deletions{}, anyLoad)
	if sets.code(c); c.Reading {
		*d = Deletions{}.edited(nil, sets)
	}
}

// leavesFormat is the store format that brought leaves. A checkpoint takes it only if it needs several.
const leavesFormat = 2

func anyLoad(uint64) bool { return true }
