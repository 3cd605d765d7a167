package manifest

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/segment/internal/codec"
)

// Withheld is rows that an undo did not bring back, because a row of another load had their keys.
type Withheld struct {
	For    uint64 // the load that they wait for
	Source uint64 // the last version that showed them
	Rows   []LoadRows
}

func (w *Withheld) code(c *codec.Coder) {
	codec.Number(c, &w.For)
	codec.Number(c, &w.Source)
	(*RowSets)(&w.Rows).code(c)
}

// Digest covers which rows show and not where they are stored, so compaction leaves it alone.
func (v Visible) Digest() string {
	hash := sha256.New()
	batch, record := make([]uint64, 256), []byte(nil)
	write := func(label uint64, s *Set) {
		hash.Write(binary.AppendUvarint(binary.AppendUvarint(record[:0], label), s.GetCardinality()))
		members, previous := s.ManyIterator(), uint64(0)
		for n := members.NextMany(batch); n > 0; n = members.NextMany(batch) {
			record = record[:0]
			for _, member := range batch[:n] {
				record, previous = binary.AppendUvarint(record, member-previous), member
			}
			hash.Write(record)
		}
	}
	write(0, v.Live)
	for _, leaf := range v.Deleted.leaves {
		for _, l := range leaf.sets(v.Live.Contains) {
			write(l.Load, l.Rows)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Visible is the logical state: which rows a version shows, wherever they are stored.
// Its sets are replaced, never changed in place.
type Visible struct {
	Live    *Set      // loads
	Deleted Deletions // also of loads that are not live, which may come back
}

// Edit is what a transaction does to the rows of earlier loads. It lists only
// what really changes, so it can be reversed.
type Edit struct {
	Removed, Revived   *Set
	Deleted, Undeleted RowSets
	shown, hidden      int64 // rows

	Withheld []Withheld // by an undo
	Restored uint64     // the version that a restore went back to
}

// NewEdit returns an edit as a caller puts it, which Request.Admit fits to the table.
func NewEdit(remove, revive []uint64, deleted, undeleted []LoadRows, withheld []Withheld) *Edit {
	return &Edit{
		Removed: Packed(roaring64.BitmapOf(remove...)), Revived: Packed(roaring64.BitmapOf(revive...)),
		Deleted: RowSets(nil).plus(deleted), Undeleted: RowSets(nil).plus(undeleted), Withheld: withheld,
	}
}

func (e *Edit) code(c *codec.Coder) {
	c.Set(&e.Removed)
	c.Set(&e.Revived)
	e.Deleted.code(c)
	e.Undeleted.code(c)
	codec.Number(c, &e.shown)
	codec.Number(c, &e.hidden)
	codec.List(c, &e.Withheld, (*Withheld).code)
	codec.Number(c, &e.Restored)
}

func (e *Edit) reversed() *Edit {
	return &Edit{Removed: e.Revived, Revived: e.Removed, Deleted: e.Undeleted, Undeleted: e.Deleted, shown: e.hidden, hidden: e.shown}
}

func (v Visible) after(e *Edit) Visible {
	live := roaring64.AndNot(v.Live, e.Removed)
	live.Or(e.Revived)
	return Visible{Packed(live), v.Deleted.edited(e.Undeleted, e.Deleted)}
}

func (e *Edit) bringsBack() bool { return e != nil && (!e.Revived.IsEmpty() || len(e.Undeleted) > 0) }

// loads returns those that the edit touches.
func (e *Edit) loads() *Set {
	loads := roaring64.Or(e.Removed, e.Revived)
	for _, sets := range []RowSets{e.Deleted, e.Undeleted} {
		for _, l := range sets {
			loads.Add(l.Load)
		}
	}
	return loads
}
