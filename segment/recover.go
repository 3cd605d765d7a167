package segment

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/journal"
)

const interruptedCause = "tablefs stopped while this file was arriving or loading, so it may be incomplete. " +
	"None of its rows were loaded; send it again."

// readerRecoveryWait bounds what the first use of a table waits in order to recover it.
const readerRecoveryWait = 100 * time.Millisecond

// leftover is a file in staging or kept whose owner has gone.
type leftover struct {
	key    key
	suffix string
	kept   bool
}

// recover finishes what dead processes left undone. Readers are right without it,
// so a failure, such as a full disk, is only logged. It returns an error only if
// another process was in the way. Each step can be repeated.
func (t *Table) recover(ctx context.Context) error {
	err := t.store.waiter.WithLock(ctx, wait.LockOn(t.path(stagingDir), "the turn to recover the table"), func() error {
		// Owners are seen dead before the log is read, so the log has all they wrote.
		leftovers, err := t.leftovers()
		if err = errors.Join(err, t.flush(ctx)); err != nil || len(leftovers) == 0 {
			return err
		}
		known, err := t.knownKeys(leftovers)
		if err != nil {
			return err
		}
		cleared := 0
		for _, l := range leftovers {
			if !l.kept {
				cleared++
			}
			if err = errors.Join(err, t.clear(ctx, l, known[l.key])); wait.GaveUp(err) {
				return err
			}
			if l.kept { // a crash may have left it under its old name as well
				known[l.key] = fateKept
			}
		}
		if cleared > 0 {
			event.Log(slog.LevelInfo, "recovery", slog.String("table", t.Name()), slog.Int("files", cleared))
		}
		return err
	})
	if wait.GaveUp(err) || ctx.Err() != nil {
		return err
	} else if err != nil {
		slog.Warn("cannot finish recovering a table; the next start will try again", "table", t.Name(), "error", err)
	}
	return nil
}

func (t *Table) leftovers() ([]leftover, error) {
	var leftovers []leftover
	alive := map[int64]bool{}
	for _, dir := range []string{keptDir, stagingDir} {
		names, err := t.store.fsys.List(t.path(dir))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			k, suffix, ok := parseKey(name)
			if _, asked := alive[k.owner]; ok && !asked {
				alive[k.owner] = t.store.alive(k)
			}
			if ok && !alive[k.owner] {
				leftovers = append(leftovers, leftover{k, suffix, dir == keptDir})
			}
		}
	}
	return leftovers, nil
}

// fate is what the log says about a leftover.
type fate int

const (
	fateUnknown   fate = iota
	fateKept           // it is a kept file
	fateCommitted      // its segment committed, or its bytes were loaded
)

// knownKeys looks the leftovers up. It reads history only for those that are not
// kept files, and only as far back as it must.
func (t *Table) knownKeys(leftovers []leftover) (map[key]fate, error) {
	st, err := t.refresh()
	if err != nil {
		return nil, err
	}
	fates, missing := map[key]fate{}, map[key]bool{}
	for _, kept := range items(st.kept) {
		fates[kept.key] = fateKept
	}
	for _, l := range leftovers {
		if fates[l.key] == fateUnknown {
			missing[l.key] = true
		}
	}
	if len(missing) == 0 {
		return fates, nil
	}
	err = t.walk(st, nil, func(e *entry) bool {
		for _, k := range slices.Concat(e.added, e.spools) {
			if missing[k] {
				fates[k] = fateCommitted
				delete(missing, k)
			}
		}
		return len(missing) > 0
	})
	return fates, err
}

func (t *Table) clear(ctx context.Context, l leftover, f fate) error {
	path := t.stagingPath(l.key, l.suffix)
	if l.kept {
		path = t.path(keptDir, l.key.String()+l.suffix)
	}
	isSpool := l.kept && l.suffix == "" || !l.kept && l.suffix == spoolSuffix
	switch {
	case l.kept && (f == fateKept || !isSpool):
		return nil
	case isSpool && f == fateUnknown:
		return t.rejectOrphan(ctx, l, path)
	case l.suffix == markSuffix && f == fateUnknown:
		if err := t.removeSegmentFiles(l.key); err != nil {
			return err
		}
	}
	return t.remove(path)
}

func (t *Table) removeSegmentFiles(segment key) error {
	names, err := t.store.fsys.List(t.path(segmentsDir))
	if err != nil {
		return err
	}
	for _, name := range names {
		if k, _, ok := parseKey(name); ok && k == segment {
			if err := t.remove(t.path(segmentsDir, name)); err != nil {
				return err
			}
		}
	}
	return t.store.fsys.SyncDir(t.path(segmentsDir))
}

// rejectOrphan moves the spool of a dead process to the rejected files.
func (t *Table) rejectOrphan(ctx context.Context, l leftover, path string) error {
	file, err := t.store.fsys.Open(path, disk.Update)
	if err != nil {
		return err
	}
	defer disk.Release(file)
	if size, err := contentSize(file); err != nil {
		return err
	} else if size == 0 {
		return t.remove(path)
	}
	spool := &Spool{table: t, key: l.key, file: file, moved: l.kept}
	frame, err := journal.ReadFrame(file, path, spoolMagic, 0)
	if err == nil {
		err = decode(path, frame.Meta, spool.header.code)
	}
	if errors.Is(err, fault.Damaged) { // the header was never synced
		spool.header = spoolHeader{file: "interrupted-" + l.key.String()}
	} else if err != nil {
		return err
	}
	if spool.header.badRows {
		return t.remove(path)
	}
	_, err = spool.keep(func(k *Kept) (bool, error) {
		p, err := t.prepare(ctx, rejection(nil, k, Load{}, interruptedCause))
		if err == nil {
			p.Commit()
		}
		return false, err
	})
	return err
}
