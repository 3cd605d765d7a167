package delta

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/publish/destination"
)

const (
	logDir           = "_delta_log/"
	commitSuffix     = ".json"
	checkpointSuffix = ".checkpoint.parquet"
	versionDigits    = 20
	// noVersion is that of a log without commits.
	noVersion = -1
)

// ErrForeign means that the latest commit is another program's.
var ErrForeign = fault.Exists.Errorf("it holds a Delta table that another program has written to; publish to an empty place")

// Log is a table's state as of its latest commit.
type Log struct {
	// Version is -1 if there is no commit, and then the other fields are empty.
	Version  int64
	Latest   CommitInfo
	Protocol Protocol
	Metadata Metadata
	Files    map[string]*Add
	Removed  map[string]*Remove

	place destination.Destination
	listing
}

// listing is the files of the log, oldest first.
type listing struct{ commits, checkpoints []entry }

type entry struct {
	destination.Object
	version int64
}

func entryName(version int64, suffix string) string {
	return fmt.Sprintf("%s%0*d%s", logDir, versionDigits, version, suffix)
}

func list(ctx context.Context, place destination.Destination) (listing, error) {
	objects, err := place.List(ctx, logDir)
	return listing{entries(objects, commitSuffix), entries(objects, checkpointSuffix)}, err
}

func entries(objects []destination.Object, suffix string) (found []entry) {
	for _, object := range objects {
		number, suffixed := strings.CutSuffix(strings.TrimPrefix(object.Name, logDir), suffix)
		if version, err := strconv.ParseUint(number, 10, 62); err == nil && suffixed && len(number) == versionDigits {
			found = append(found, entry{object, int64(version)})
		}
	}
	return found
}

func newest(entries []entry) int64 {
	if len(entries) == 0 {
		return noVersion
	}
	return entries[len(entries)-1].version
}

// Read replays a log from its newest checkpoint.
func Read(ctx context.Context, place destination.Destination) (l *Log, err error) {
	const attempts = 3 // another publisher may trim the log between a listing and a read
	for range attempts {
		l = &Log{place: place, Files: map[string]*Add{}, Removed: map[string]*Remove{}}
		if l.listing, err = list(ctx, place); err != nil {
			return nil, err
		}
		if err = l.replay(ctx); !errors.Is(err, fs.ErrNotExist) {
			return l, err
		}
	}
	return nil, damaged(err)
}

func damaged(cause error) error {
	return fault.Damaged.Errorf("its Delta log is damaged; empty the destination and publish again: %w", cause)
}

func (l *Log) replay(ctx context.Context) error {
	checkpoint := newest(l.checkpoints)
	if l.Version = max(newest(l.commits), checkpoint); l.Version == noVersion {
		return nil
	}
	// We never commit after another writer, so if there was one, the latest commit shows it.
	latest, err := l.load(ctx, l.Version, commitSuffix)
	if err == nil && checkpoint != noVersion {
		err = l.applyFile(ctx, checkpoint, checkpointSuffix)
	}
	for version := checkpoint + 1; err == nil && version < l.Version; version++ {
		err = l.applyFile(ctx, version, commitSuffix)
	}
	l.apply(latest)
	return err
}

func (l *Log) load(ctx context.Context, version int64, suffix string) ([]Action, error) {
	name, decode := entryName(version, suffix), decodeActions
	data, err := l.place.Get(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case suffix == checkpointSuffix:
		decode = readCheckpoint
	case !isOurs(data):
		return nil, ErrForeign
	}
	actions, err := decode(data)
	if err != nil {
		return nil, damaged(fmt.Errorf("%s: %w", name, err))
	}
	return actions, nil
}

func (l *Log) applyFile(ctx context.Context, version int64, suffix string) error {
	actions, err := l.load(ctx, version, suffix)
	l.apply(actions)
	return err
}

func (l *Log) apply(actions []Action) {
	for _, a := range actions {
		switch {
		case a.CommitInfo != nil:
			l.Latest = *a.CommitInfo
		case a.Protocol != nil:
			l.Protocol = *a.Protocol
		case a.Metadata != nil:
			l.Metadata = *a.Metadata
		case a.Add != nil:
			l.Files[a.Add.Path] = a.Add
			delete(l.Removed, a.Add.Path)
		case a.Remove != nil:
			l.Removed[a.Remove.Path] = a.Remove
			delete(l.Files, a.Remove.Path)
		}
	}
}

// Exists reports whether there is a table.
func (l *Log) Exists() bool { return l.Version != noVersion }

// Paths lists the table's data files in order.
func (l *Log) Paths() []string { return slices.Sorted(maps.Keys(l.Files)) }

// Commit writes the next version, or fails with fs.ErrExist if someone else has.
// It leaves l as it is: only reading the log again shows which commit counts.
func (l *Log) Commit(ctx context.Context, info CommitInfo, actions []Action) error {
	info.Engine = Engine
	data, err := encodeActions(slices.Concat([]Action{{CommitInfo: &info}}, actions))
	if err != nil {
		return err
	}
	return l.place.Create(ctx, entryName(l.Version+1, commitSuffix), data)
}

// Overtaken reports whether the log has gained a commit or a checkpoint since it was read.
func (l *Log) Overtaken(ctx context.Context) (bool, error) {
	now, err := list(ctx, l.place)
	return newest(now.commits) > l.Version || newest(now.checkpoints) > newest(l.checkpoints), err
}
