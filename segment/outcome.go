package segment

import (
	"context"
	"errors"
	"io/fs"

	"example.com/tablefs/internal/disk"
)

// An outcome belongs in the log, but a stopped process may hold the lock on that.
// Its owner then shows a commit by a claim, and an abort by an empty file, which
// unlike a claim outlasts the owner. A dead owner's other transactions commit.

const tombstoneSuffix = ".abort"

// decided returns the records that the log lacks for transactions whose outcome is certain.
// The caller holds t.mu.
func (t *Table) decided() ([]record, error) {
	var foreign map[key]recordKind
	for _, r := range t.state.pending {
		if kind, err := t.foreignOutcome(r.id); err != nil {
			return nil, err
		} else if kind != kindPrepare {
			if foreign == nil {
				foreign = map[key]recordKind{}
			}
			foreign[r.id] = kind
		}
	}
	if len(foreign) > 0 { // an abort may have been recorded just before its owner or its tombstone went
		if err := t.catchUp(); err != nil {
			return nil, err
		}
	}
	var decided []record
	for _, r := range t.state.pending {
		if kind, ok := t.owed[r.id]; ok {
			decided = append(decided, record{kind: kind, id: r.id, time: t.store.Now()})
		} else if kind, ok := foreign[r.id]; ok {
			decided = append(decided, record{kind: kind, id: r.id, time: r.time})
		}
	}
	return decided, nil
}

// foreignOutcome returns kindPrepare for a transaction that is undecided, or is this process's.
func (t *Table) foreignOutcome(id key) (recordKind, error) {
	switch {
	case id.owner == t.store.owner:
		return kindPrepare, nil
	case t.store.alive(id):
		if committed, err := t.store.owners.Claimed(id.commitClaim()); committed && err == nil {
			return kindCommit, nil
		}
		return kindPrepare, nil
	}
	if aborted, err := t.hasTombstone(id); aborted || err != nil {
		return kindAbort, err
	}
	return kindCommit, nil
}

func (t *Table) hasTombstone(id key) (bool, error) {
	file, err := t.store.fsys.Open(t.stagingPath(id, tombstoneSuffix), disk.Read)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	disk.Release(file)
	return true, nil
}

// abortAside makes an abort durable without the log, and records it there when it can.
func (t *Table) abortAside(id key) error {
	path := t.stagingPath(id, tombstoneSuffix)
	err := disk.WriteFile(t.store.fsys, path, nil)
	if err == nil {
		err = t.store.fsys.SyncDir(t.path(stagingDir))
	}
	t.chores.add(func(ctx context.Context) error {
		if err := t.flush(ctx); err != nil {
			return err
		}
		return t.remove(path)
	})
	return err
}

// commitAside shows a commit to other processes without the log. The claim is never
// taken back, or a reader could find the commit in neither place.
func (t *Table) commitAside(id key) error { return t.store.owners.Claim(id.commitClaim()) }
