package table

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/syntax"
)

// startOf returns the snapshot that a path reads, and the steps that are left.
func (t *Table) startOf(ctx context.Context, steps []string) (*segment.Snapshot, []string, error) {
	if len(steps) > 0 {
		step, _ := syntax.ParseStep(steps[0]) // binding it reports the error
		if at, past := step.(*syntax.At); past {
			snapshot, err := t.snapshotAt(ctx, at)
			return snapshot, steps[1:], err
		}
	}
	snapshot, err := t.Snapshot(ctx)
	return snapshot, steps, err
}

func (t *Table) snapshotAt(ctx context.Context, at *syntax.At) (*segment.Snapshot, error) {
	now, err := t.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer now.Close()
	if at.Time == nil {
		return t.retained(now, at.Version)
	}
	asked := at.Time.UTC().Format(time.RFC3339Nano)
	switch {
	case at.Time.After(t.store.stored.Now()) && at.Time.After(now.Time()):
		return nil, t.noVersion(now, asked+" is in the future")
	case at.Time.Before(t.Created()):
		return nil, t.noVersion(now, asked+" is before the table was created")
	}
	version, err := history.VersionAt(t.stored, *at.Time)
	if err != nil {
		return nil, err
	}
	return t.retained(now, min(version, now.Version()))
}

func (t *Table) retained(now *segment.Snapshot, version uint64) (*segment.Snapshot, error) {
	if version > now.Version() {
		return nil, t.noVersion(now, fmt.Sprintf("there is no version %d yet", version))
	}
	oldest, err := t.oldestVersion(now)
	if err != nil {
		return nil, err
	}
	if version >= oldest {
		if snapshot, err := t.stored.At(version); !errors.Is(err, manifest.ErrExpired) {
			return snapshot, err
		}
	}
	return nil, t.noVersion(now, fmt.Sprintf("version %d is past the table's retention, or was purged", version))
}

// oldestVersion heeds the floor, since a longer retention brings back nothing that was cleaned up.
func (t *Table) oldestVersion(now *segment.Snapshot) (uint64, error) {
	oldest, err := history.OldestRetained(t.stored, t.store.stored.Now())
	return min(max(oldest, now.Floor()), now.Version()), err
}

func (t *Table) noVersion(now *segment.Snapshot, cause string) error {
	oldest, err := t.oldestVersion(now)
	if err != nil {
		return err
	}
	return fault.Invalid.Errorf("%s; %q has versions %d to %d, which its history.csv describes", cause, t.Name(), oldest, now.Version())
}

func (s *Store) runRestore(ctx context.Context, restore *syntax.RestoreTable) error {
	release, err := s.stored.LockDefinitions(ctx)
	if err != nil {
		return err
	}
	defer release()
	t, err := s.Table(restore.Table)
	if err != nil {
		return err
	}
	var earlier *segment.Snapshot
	change, err := t.prepareChange(ctx, func(now *segment.Snapshot) (segment.Transaction, error) {
		if earlier != nil {
			earlier.Close()
		}
		if earlier, err = t.retained(now, restore.Version); err != nil {
			return nil, fmt.Errorf("cannot restore: %w", err)
		}
		if err := s.requireViewsSurvive(ctx, restore.Table, now, earlier.Schema()); err != nil {
			return nil, fmt.Errorf("cannot restore: %w", err)
		}
		return segment.Restore{Base: now, To: earlier, Properties: keepingRetention(earlier, now)}, nil
	})
	if err == nil {
		change.Commit()
	}
	if earlier != nil {
		earlier.Close()
	}
	return err
}

// keepingRetention leaves one property as it is: an earlier, shorter retention would give up history.
func keepingRetention(earlier, now *segment.Snapshot) map[string]string {
	values := map[string]string{}
	maps.Copy(values, earlier.Properties())
	delete(values, manifest.RetentionProperty)
	if value, set := now.Properties()[manifest.RetentionProperty]; set {
		values[manifest.RetentionProperty] = value
	}
	return values
}
