package journal

import (
	"example.com/tablefs/internal/disk"
)

// Pin tells every process that a reader is at the point n of the journal, until
// Release or the end of this process. It is a lock on a byte of the head, so it
// writes nothing and works on a read-only or full disk.
func (j *Journal) Pin(n int64) error {
	j.holdMu.Lock()
	defer j.holdMu.Unlock()
	if j.pins[n] == 0 {
		if err := j.head.Claim(n); err != nil {
			return err
		}
	}
	j.pins[n]++
	return nil
}

// Unpin undoes one Hold.
func (j *Journal) Unpin(n int64) {
	j.holdMu.Lock()
	defer j.holdMu.Unlock()
	if j.pins[n]--; j.pins[n] == 0 {
		delete(j.pins, n)
		j.head.Unclaim(n)
	}
}

// PinnedIn reports whether a reader in any process holds a point that is at least from and less than to.
func (j *Journal) PinnedIn(from, to int64) (bool, error) {
	j.holdMu.Lock()
	defer j.holdMu.Unlock()
	for held := range j.pins {
		if from <= held && held < to {
			return true, nil
		}
	}
	return j.head.ClaimedIn(from, to)
}

// Head is the file on which holds are claimed.
func (j *Journal) Head() disk.File { return j.head }
