package segment

import (
	"context"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/internal/fault"
)

// Swap changes where rows are stored, and not which rows any retained version shows.
type Swap struct {
	// Inputs are in order. With a Stage they must be adjacent among all segments.
	Inputs []*Segment
	// Stage holds the rows of the inputs, with their _load, _file and _row.
	// Without one the inputs are forgotten, and Kept must need none of them.
	Stage *Stage
	// Kept says which rows the stage has; nil means all. It must reach back to the
	// table's floor, and be no older than the inputs.
	Kept *Shown
}

// gatherSwap returns the bytes of the new segment, if that is inline.
func (p *Prepared) gatherSwap(ctx context.Context, swap *Swap, wanted *definition) (blob []byte, err error) {
	ch := p.change
	if len(swap.Inputs) == 0 || len(ch.loads) > 0 || ch.edit != nil || len(ch.attach) > 0 {
		return nil, fault.Internal.Errorf("a swap needs inputs, and a transaction of its own")
	}
	ch.retire = new(Set)
	loads, oldest, newest, rows := new(Set), swap.Inputs[0].Version, uint64(0), int64(0)
	for _, s := range swap.Inputs {
		ch.retire.Add(s.ID)
		loads.Or(s.Loads())
		oldest, newest, rows = min(oldest, s.Version), max(newest, s.Version, s.newest), rows+s.Rows
	}
	ch.retire.RunOptimize()
	if swap.Kept != nil {
		if swap.Kept.version < newest {
			return nil, fault.Internal.Errorf("the rows to keep were chosen before the segments existed")
		}
		loads.And(swap.Kept.Loads)
	}
	ch.needed = packed(loads)
	var stored int64
	if swap.Stage != nil {
		if blob, err = p.gatherStage(ctx, NewLoad{Load: Load{Status: Loaded}, Stage: swap.Stage}, wanted, nil); err != nil {
			return nil, err
		}
	}
	for _, s := range ch.add {
		s.ID, s.Load, s.loads = ch.retire.Minimum(), 0, loads
		s.Version, s.newest, stored = oldest, newest, s.Rows
	}
	if swap.Kept != nil {
		if rows, err = swap.Kept.rowsOf(p.table, loads); err != nil {
			return nil, err
		}
	}
	if stored < rows {
		return nil, fault.Internal.Errorf("the swap would store %d rows where %d are needed", stored, rows)
	}
	return blob, nil
}

// admitSwap needs no more than that the inputs are still there, so nothing has to wait for a swap.
func (st *state) admitSwap(swap *Swap, ch *change) error {
	if swap.Kept != nil && swap.Kept.since > st.floor {
		return fault.Internal.Errorf("the swap drops rows of version %d, which is retained", st.floor)
	}
	for _, input := range swap.Inputs {
		if s := st.segment(input.ID); s == nil || s.key != input.key {
			return fmt.Errorf("segment %d is gone: %w", input.ID, ErrConflict)
		}
	}
	if len(ch.add) == 0 {
		return nil
	}
	first, last := ch.retire.Minimum(), ch.retire.Maximum()
	for _, r := range st.pending {
		if slices.ContainsFunc(r.change.add, func(s *Segment) bool { return first < s.ID && s.ID < last }) {
			return blockedError{r.id}
		}
	}
	adjacent := true
	st.segments.AscendRange(&Segment{ID: first}, &Segment{ID: last}, func(s *Segment) bool {
		adjacent = ch.retire.Contains(s.ID)
		return adjacent
	})
	if !adjacent {
		return fmt.Errorf("a load lies between segments %d and %d: %w", first, last, ErrConflict)
	}
	return nil
}

func (st *state) commitSwap(ch *change, e *entry) {
	st.layout++
	e.layout = st.layout
	dropped := new(Set)
	for _, id := range ch.retire.ToArray() {
		if s, ok := st.segments.Delete(&Segment{ID: id}); ok {
			if dropped.Or(s.Loads()); !s.Inline() {
				e.retired = append(e.retired, s)
			}
		}
	}
	for _, s := range ch.add {
		st.segments.ReplaceOrInsert(s.addedIn(s.Version))
		e.added = append(e.added, s.key)
	}
	st.deleted = st.deleted.minus(st.deleted.within(roaring64.AndNot(dropped, ch.needed)))
	st.records += int(count(ch.retire)) // they weigh on every replay until the next checkpoint
}
