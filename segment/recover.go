package segment

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/spool"
)

const InterruptedCause = "tablefs stopped while this file was arriving or loading, so it may be incomplete. " +
	"None of its rows were loaded; send it again."

// ReaderRecoveryWait bounds what the first use of a table waits in order to recover it.
const ReaderRecoveryWait = 100 * time.Millisecond

// leftover is a file in staging or kept whose owner has gone.
type leftover struct {
	key    manifest.Key
	suffix string
	kept   bool
}

// recover finishes what dead processes left undone. Readers are right without it,
// so a failure, such as a full disk, is only logged. It returns an error only if
// another process was in the way. Each step can be repeated.
func (t *Table) recover(ctx context.Context) error {
	err := t.Dir.Waiter.WithLock(ctx, wait.LockOn(t.Dir.Path(dirs.StagingDir), "the lock for recovery"), func() error {
		// Owners are seen dead before the log is read, so the log has all they wrote.
		leftovers, err := findLeftovers(t)
		if err = errors.Join(err, t.Log.Flush(ctx)); err != nil || len(leftovers) == 0 {
			return err
		}
		known, err := knownKeys(t, leftovers)
		if err != nil {
			return err
		}
		cleared := 0
		for _, l := range leftovers {
			if !l.kept {
				cleared++
			}
			if err = errors.Join(err, clearLeftover(ctx, t, l, known[l.key])); wait.GaveUp(err) {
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

func findLeftovers(t *Table) ([]leftover, error) {
	var leftovers []leftover
	alive := map[int64]bool{}
	for _, dir := range []string{dirs.KeptDir, dirs.StagingDir} {
		names, err := t.Dir.List(dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			k, suffix, ok := manifest.ParseKey(name)
			if _, asked := alive[k.Owner]; ok && !asked {
				alive[k.Owner] = t.Dir.Alive(k)
			}
			if ok && !alive[k.Owner] {
				leftovers = append(leftovers, leftover{k, suffix, dir == dirs.KeptDir})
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
func knownKeys(t *Table, leftovers []leftover) (map[manifest.Key]fate, error) {
	st, err := t.Log.Refresh()
	if err != nil {
		return nil, err
	}
	fates, missing := map[manifest.Key]fate{}, map[manifest.Key]bool{}
	for _, kept := range manifest.Items(st.Kept) {
		fates[kept.Key] = fateKept
	}
	for _, l := range leftovers {
		if fates[l.key] == fateUnknown {
			missing[l.key] = true
		}
	}
	if len(missing) == 0 {
		return fates, nil
	}
	err = t.Log.History(st).Walk(nil, func(e *manifest.Entry) bool {
		for _, k := range slices.Concat(e.Added, e.Spools) {
			if missing[k] {
				fates[k] = fateCommitted
				delete(missing, k)
			}
		}
		return len(missing) > 0
	})
	return fates, err
}

func clearLeftover(ctx context.Context, t *Table, l leftover, f fate) error {
	path := t.Dir.StagingPath(l.key, l.suffix)
	if l.kept {
		path = t.Dir.Path(dirs.KeptDir, l.key.String()+l.suffix)
	}
	isSpool := l.kept && l.suffix == "" || !l.kept && l.suffix == dirs.SpoolSuffix
	switch {
	case l.kept && (f == fateKept || !isSpool):
		return nil
	case isSpool && f == fateUnknown:
		return spool.Rescue(t.Dir, l.key, l.kept, func(k *manifest.Kept) (bool, error) {
			p, err := prepare(ctx, t, Rejection(nil, k, manifest.Load{}, InterruptedCause))
			if err == nil {
				p.Commit()
			}
			return false, err
		})
	case l.suffix == dirs.MarkerSuffix && f == fateUnknown:
		if err := t.Dir.RemoveSegmentFiles(l.key); err != nil {
			return err
		}
	}
	return t.Dir.Remove(path)
}

// RecoverAgain clears up after the processes that have died since this one first used the table.
func (t *Table) RecoverAgain(ctx context.Context) error {
	if err := t.ready(ctx); err != nil {
		return err
	}
	return t.recover(ctx)
}
