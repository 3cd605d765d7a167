package upkeep

import (
	"context"
	"errors"
	"fmt"

	"github.com/moby/sys/mountinfo"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/backup"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/publish"
	"example.com/tablefs/table/publish/destination"
)

// BackedUp says what a backup holds, and what it took to bring it up to date.
type BackedUp = backup.Result

// Backup is backup.Update for a directory that lies neither in the store nor in a mount.
func Backup(ctx context.Context, s *engine.Store, dir string) (BackedUp, error) {
	target, err := disk.RealPath(dir)
	if err != nil {
		return BackedUp{}, fmt.Errorf("cannot back up: %w", err)
	}
	source, sourceErr := disk.RealPath(s.Stored.Path())
	mounts, mountsErr := mountinfo.GetMounts(mountinfo.FSTypeFilter("fuse.tablefs"))
	if err := errors.Join(sourceErr, mountsErr); err != nil {
		return BackedUp{}, fmt.Errorf("cannot back up to %s: %w", dir, err)
	}
	if disk.Contains(source, target) || disk.Contains(target, source) {
		return BackedUp{}, fault.Invalid.Errorf("cannot back up to %s: the store and its backup must be separate directories, neither inside the other", dir)
	}
	for _, mount := range mounts {
		if disk.Contains(mount.Mountpoint, target) {
			return BackedUp{}, fault.Invalid.Errorf("cannot back up to %s: it is inside the tablefs mount %s; name an ordinary directory", dir, mount.Mountpoint)
		}
	}
	return backup.Update(ctx, s.Stored, target)
}

// Publish brings the copy of a table at a URL up to date.
func Publish(ctx context.Context, t *engine.Table, url string, options publish.Options) (publish.Result, error) {
	place, err := destination.Open(ctx, url, t.Store.Stored.Budget().Spare)
	if err != nil {
		return publish.Result{}, err
	}
	return publish.Once(ctx, t.Store.Stored, t.Stored, place, options)
}

// KeepPublished publishes now and after each change, until ctx ends.
func KeepPublished(ctx context.Context, t *engine.Table, url string, options publish.Options, report func(publish.Result, error)) error {
	place, err := destination.Open(ctx, url, t.Store.Stored.Budget().Spare)
	if err != nil {
		return err
	}
	return publish.Follow(ctx, t.Store.Stored, t.Stored, place, options, report)
}
