package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/btree"

	"example.com/tablefs/segment/journal"
)

func (st *State) Holds(k *Kept) bool {
	found, ok := st.Kept.Get(k)
	return ok && found.Key == k.Key
}

func (st *State) KeptIn(area Area) []Kept {
	var all []Kept
	st.Kept.AscendRange(&Kept{Area: area}, &Kept{Area: area + 1}, func(k *Kept) bool {
		all = append(all, *k)
		return true
	})
	return all
}

// rejectedName returns a name that no rejected file has. It keeps the extension,
// so that the file loads when it is moved back.
func (st *State) rejectedName(file string, load uint64) string {
	name := strings.ReplaceAll(file, "/", "%2F")
	if name == "" || strings.HasSuffix(name, ErrorSuffix) {
		name += "~"
	}
	taken := func(name string) bool {
		k := &Kept{Area: AreaRejected, Name: name}
		return st.Kept.Has(k) || slices.ContainsFunc(st.Pending, func(r *Record) bool {
			return slices.ContainsFunc(r.Change.Moves, Move{To: k}.overlaps)
		})
	}
	for taken(name) {
		name = WithSuffix(name, fmt.Sprintf("~%d", load))
	}
	return name
}

// State is what replaying a table's log gives. Copies share structure, so making
// one costs the same however large the table is.
type State struct {
	summary
	Visible
	Segments   *btree.BTreeG[*Segment] // by ID, which is load order; also those with no live load
	Kept       *btree.BTreeG[*Kept]    // by area and name
	Pending    []*Record               // prepared and not yet decided; replaced, never changed in place
	Assumed    uint64                  // how many of the versions are certain, but not in the log yet
	Generation uint64
	Records    int      // in this generation
	Recent     []*Entry // commits of this generation; earlier ones are in history files
	Prepared   []uint32 // the hashed keys of this generation's transactions, in order
	Aborted    []Key    // in this generation
}

const treeDegree = 16

func (st *State) Clone() *State {
	c := *st
	c.Segments, c.Kept, c.Recent = st.Segments.Clone(), st.Kept.Clone(), slices.Clip(st.Recent)
	c.Prepared, c.Aborted = slices.Clip(st.Prepared), slices.Clip(st.Aborted)
	return &c
}

func (st *State) Checkpoint() *checkpoint {
	format := uint32(journal.FirstFormat)
	if len(st.Deleted.leaves) > 1 {
		format = leavesFormat
	}
	return &checkpoint{format, st.summary, st.Visible, Items(st.Segments), Items(st.Kept), st.Pending}
}

func Items[T any](tree *btree.BTreeG[T]) []T {
	all := make([]T, 0, tree.Len())
	tree.Ascend(func(item T) bool {
		all = append(all, item)
		return true
	})
	return all
}

func (st *State) Segment(id uint64) *Segment {
	segment, _ := st.Segments.Get(&Segment{ID: id})
	return segment
}

// LoggedVersion leaves out assumed commits, whose numbers the log may yet give to others.
func (st *State) LoggedVersion() uint64 { return st.Version - st.Assumed }

func (st *State) FindPending(id Key) int {
	return slices.IndexFunc(st.Pending, func(r *Record) bool { return r.ID == id })
}

// restore builds the state of a checkpoint. It keeps the Segments of the state
// before, if there is one, and with them their cached footers and pages.
func restore(p *checkpoint, generation uint64, before *State) *State {
	st := &State{
		summary:    p.summary,
		Visible:    p.Visible,
		Segments:   btree.NewG(treeDegree, (*Segment).before),
		Kept:       btree.NewG(treeDegree, (*Kept).before),
		Pending:    p.pending,
		Generation: generation,
	}
	for _, segment := range p.segments {
		if before != nil {
			if known := before.Segment(segment.ID); known != nil && known.Key == segment.Key && sameSides(known, segment) {
				segment = known
			}
		}
		st.Segments.ReplaceOrInsert(segment)
	}
	for _, kept := range p.kept {
		st.Kept.ReplaceOrInsert(kept)
	}
	return st
}
