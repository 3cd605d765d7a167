package delta

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"time"

	"example.com/tablefs/format/parquet"
	"example.com/tablefs/table/publish/destination"
)

const (
	// Manifest lists the addresses of the data files, one to a line.
	Manifest       = "_symlink_format_manifest/manifest"
	lastCheckpoint = logDir + "_last_checkpoint"

	checkpointInterval = 10
	// keptVersions bounds the log of a table that is published very often, so that listing it stays quick.
	keptVersions = 2000
	// replayTime is ample for a reader to fetch the log files that it has listed.
	replayTime = 10 * time.Minute
)

// Retention says for how long what the latest version does not need is kept.
type Retention struct {
	Now    time.Time
	Period time.Duration
}

// Expired reports whether the period has passed since a time. With no period it has, whatever the clocks say.
func (r Retention) Expired(since time.Time) bool {
	return r.Period <= 0 || r.Now.Sub(since) >= r.Period
}

// Announce writes what follows from the latest commit, where it is missing or
// stale: the manifest, a checkpoint if one is due, and the pointer to that. It reports whether
// it wrote anything, in which case it may have overwritten the work of a faster publisher.
func (l *Log) Announce(ctx context.Context, r Retention) (wrote bool, err error) {
	var manifest []byte
	// Newest first, since many readers take the columns from the first file.
	for _, path := range slices.Backward(l.Paths()) {
		manifest = append(append(manifest, l.place.URI(path)...), '\n')
	}
	if wrote, err = l.ensure(ctx, Manifest, manifest); err != nil {
		return wrote, err
	}
	// An idle table gets a checkpoint too, or the statistics of deleted rows would stay in its log for good.
	behind := l.Version - max(newest(l.checkpoints), 0)
	if behind >= checkpointInterval || behind > 0 && r.Expired(time.UnixMilli(l.Latest.Timestamp)) {
		if err := l.checkpoint(ctx, r); err != nil {
			return true, err
		}
	}
	pointed, err := l.point(ctx)
	return wrote || pointed, err
}

func (l *Log) ensure(ctx context.Context, name string, content []byte) (wrote bool, err error) {
	found, err := l.place.Get(ctx, name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !bytes.Equal(found, content) {
		return true, l.place.Put(ctx, name, destination.Bytes(content))
	}
	return false, err
}

func (l *Log) checkpoint(ctx context.Context, r Retention) error {
	actions := []Action{{Protocol: &l.Protocol}, {Metadata: &l.Metadata}}
	for _, path := range l.Paths() {
		add := *l.Files[path]
		add.DataChange = false
		actions = append(actions, Action{Add: &add})
	}
	for _, path := range slices.Sorted(maps.Keys(l.Removed)) {
		if removed := l.Removed[path].DeletionTimestamp; !r.Expired(time.UnixMilli(removed)) {
			actions = append(actions, Action{Remove: &Remove{Path: path, DeletionTimestamp: removed}})
		}
	}
	name := entryName(l.Version, checkpointSuffix)
	err := l.place.Put(ctx, name, func(out io.Writer) error { return writeCheckpoint(out, actions) })
	if err == nil {
		l.checkpoints = append(l.checkpoints, entry{destination.Object{Name: name, Modified: r.Now}, l.Version})
	}
	return err
}

// point makes _last_checkpoint name the newest checkpoint.
func (l *Log) point(ctx context.Context) (wrote bool, err error) {
	version := newest(l.checkpoints)
	if version == noVersion {
		return false, nil
	}
	pointer := fmt.Appendf(nil, `{"version":%d,`, version)
	found, err := l.place.Get(ctx, lastCheckpoint)
	if bytes.HasPrefix(found, pointer) || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	data, err := l.place.Get(ctx, entryName(version, checkpointSuffix))
	if err != nil {
		return false, err
	}
	file, err := parquet.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return false, damaged(err)
	}
	return true, l.place.Put(ctx, lastCheckpoint, destination.Bytes(fmt.Appendf(pointer, "\"size\":%d}\n", file.Rows)))
}

// Trim deletes the log's files from before the newest checkpoint that has expired. Announce comes first.
func (l *Log) Trim(ctx context.Context, r Retention) error {
	floor, settled := int64(0), Retention{r.Now, min(r.Period, replayTime)}
	for _, c := range l.checkpoints {
		old := r.Expired(c.Modified) || c.version <= l.Version-keptVersions ||
			c.version == l.Version && r.Expired(time.UnixMilli(l.Latest.Timestamp))
		if old && settled.Expired(c.Modified) {
			floor = c.version
		}
	}
	for _, e := range slices.Concat(l.checkpoints, l.commits) {
		if e.version < floor {
			if err := l.place.Delete(ctx, e.Name); err != nil {
				return err
			}
		}
	}
	return nil
}
