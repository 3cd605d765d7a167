package drop

import (
	"errors"
	"fmt"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/manifest"
)

// room is what a table's quota left when it was in some state.
type room struct {
	state *manifest.State
	bytes int64
}

// requireRoom refuses to let the file reach a size at which it, and the others that
// this process is receiving, would not fit the quota. A commit checks for all processes.
func (d *Drop) requireRoom(size int64) (err error) {
	st := d.room.state
	if st == nil || st.Definition.Quota() > 0 { // one that is set meanwhile is left to the commit
		if st, err = d.to.Table.Read(); err != nil {
			return err
		}
	}
	quota := st.Definition.Quota()
	if quota == 0 {
		d.room.state = st
		return nil
	}
	if st != d.room.state {
		d.room = room{st, quota - st.Bytes()}
	}
	if size+d.to.Intake.unrecorded(d) > d.room.bytes {
		return manifest.OverQuota(quota)
	}
	return nil
}

// unrecorded sums the other files that are arriving in a drop's table, and that its log does not have yet.
func (in *Intake) unrecorded(beside *Drop) (bytes int64) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, d := range in.open {
		if d != beside && d.to.Table == beside.to.Table && !d.recorded.Load() {
			bytes += d.size.Load()
		}
	}
	return bytes
}

// grow gives up the file if it has no room. Keeping its start would fill the quota.
func (d *Drop) grow(size int64) error {
	err := d.requireRoom(size)
	if errors.Is(err, fault.OverQuota) {
		d.stopAttempt()
		d.size.Store(0)
		err = errors.Join(fmt.Errorf("%w; none of the file was kept", err), d.spool.Truncate(0))
		d.lost = err
	}
	return err
}
