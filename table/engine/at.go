package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/syntax"
)

// startOf returns the snapshot that a path reads, and the steps that are left.
func startOf(ctx context.Context, t *Table, steps []string) (*segment.Snapshot, []string, error) {
	if len(steps) > 0 {
		step, _ := syntax.ParseStep(steps[0]) // binding it reports the error
		if at, past := step.(*syntax.At); past {
			snapshot, err := snapshotAt(ctx, t, at)
			return snapshot, steps[1:], err
		}
	}
	snapshot, err := t.Snapshot(ctx)
	return snapshot, steps, err
}

func snapshotAt(ctx context.Context, t *Table, at *syntax.At) (*segment.Snapshot, error) {
	now, err := t.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer now.Close()
	if at.Time == nil {
		return Retained(t, now, at.Version)
	}
	asked := at.Time.UTC().Format(time.RFC3339Nano)
	switch {
	case at.Time.After(t.Store.Stored.Now()) && at.Time.After(now.Time()):
		return nil, VersionError(t, now, asked+" is in the future")
	case at.Time.Before(t.Created()):
		return nil, VersionError(t, now, asked+" is before the table was created")
	}
	version, err := history.VersionAt(t.Stored, *at.Time)
	if err != nil {
		return nil, err
	}
	return Retained(t, now, min(version, now.Version()))
}

func Retained(t *Table, now *segment.Snapshot, version uint64) (*segment.Snapshot, error) {
	if version > now.Version() {
		return nil, VersionError(t, now, fmt.Sprintf("there is no version %d yet", version))
	}
	oldest, err := OldestVersion(t, now)
	if err != nil {
		return nil, err
	}
	if version >= oldest {
		if snapshot, err := t.Stored.At(version); !errors.Is(err, manifest.ErrExpired) {
			return snapshot, err
		}
	}
	return nil, VersionError(t, now, fmt.Sprintf("version %d is past the table's retention, or was purged", version))
}

// OldestVersion heeds the floor, since a longer retention brings back nothing that was cleaned up.
func OldestVersion(t *Table, now *segment.Snapshot) (uint64, error) {
	oldest, err := history.OldestRetained(t.Stored, t.Store.Stored.Now())
	return min(max(oldest, now.Floor()), now.Version()), err
}

func VersionError(t *Table, now *segment.Snapshot, cause string) error {
	oldest, err := OldestVersion(t, now)
	if err != nil {
		return err
	}
	return fault.Invalid.Errorf("%s; %q has versions %d to %d, which its history.csv describes", cause, t.Name(), oldest, now.Version())
}
