package commitlog

import (
	"context"
	"errors"
	"io/fs"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
)

// decided returns the records that the log lacks for transactions whose outcome is certain.
// The caller holds l.mu.
func (l *Log) decided() ([]manifest.Record, error) {
	var foreign map[manifest.Key]manifest.RecordKind
	for _, r := range l.state.Pending {
		if kind, err := l.foreignOutcome(r.ID); err != nil {
			return nil, err
		} else if kind != manifest.KindPrepare {
			if foreign == nil {
				foreign = map[manifest.Key]manifest.RecordKind{}
			}
			foreign[r.ID] = kind
		}
	}
	if len(foreign) > 0 { // an abort may have been recorded just before its owner or its tombstone went
		if err := l.catchUp(); err != nil {
			return nil, err
		}
	}
	var decided []manifest.Record
	for _, r := range l.state.Pending {
		if kind, ok := l.owed[r.ID]; ok {
			decided = append(decided, manifest.Record{Kind: kind, ID: r.ID, Time: l.dir.Now()})
		} else if kind, ok := foreign[r.ID]; ok {
			decided = append(decided, manifest.Record{Kind: kind, ID: r.ID, Time: r.Time})
		}
	}
	return decided, nil
}

// foreignOutcome returns KindPrepare for a transaction that is undecided, or is this process's.
func (l *Log) foreignOutcome(id manifest.Key) (manifest.RecordKind, error) {
	switch {
	case id.Owner == l.dir.Owner:
		return manifest.KindPrepare, nil
	case l.dir.Alive(id):
		if committed, err := l.dir.Owners.Claimed(dirs.CommitClaim(id)); committed && err == nil {
			return manifest.KindCommit, nil
		}
		return manifest.KindPrepare, nil
	}
	if aborted, err := l.HasTombstone(id); aborted || err != nil {
		return manifest.KindAbort, err
	}
	return manifest.KindCommit, nil
}

func (l *Log) HasTombstone(id manifest.Key) (bool, error) {
	file, err := l.dir.FS.Open(l.dir.StagingPath(id, tombstoneSuffix), disk.Read)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	disk.Release(file)
	return true, nil
}

// AbortAside makes an abort durable without the log, and records it there when it can.
func (l *Log) AbortAside(id manifest.Key) error {
	path := l.dir.StagingPath(id, tombstoneSuffix)
	err := disk.WriteFile(l.dir.FS, path, nil)
	if err == nil {
		err = l.dir.Sync(dirs.StagingDir)
	}
	l.Chores.Add(func(ctx context.Context) error {
		if err := l.Flush(ctx); err != nil {
			return err
		}
		return l.dir.Remove(path)
	})
	return err
}

// CommitAside shows a commit to other processes without the log. The claim is never
// taken back, or a reader could find the commit in neither place.
func (l *Log) CommitAside(id manifest.Key) error { return l.dir.Owners.Claim(dirs.CommitClaim(id)) }

// Announce wakes the transactions of this process that wait for a decision.
func (l *Log) Announce() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}

// NextDecision returns a channel that this process closes when it next commits or aborts.
func (l *Log) NextDecision() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	return l.changed
}

// An outcome belongs in the log, but a stopped process may hold the lock on that.
// Its owner then shows a commit by a claim, and an abort by an empty file, which
// unlike a claim outlasts the owner. A dead owner's other transactions commit.

const tombstoneSuffix = ".abort"

// Decide notes an outcome of this process that the log lacks, for the next write to record.
func (l *Log) Decide(id manifest.Key, kind manifest.RecordKind) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.owed[id] = kind
}
