package drops

import (
	"context"
	"strings"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/engine"
)

// batchOf returns the outermost directory of a path whose files load together,
// or else the path.
func batchOf(path string) string {
	for i, c := range path {
		if c == '/' && holdsFiles(path[:i+1]) {
			return path[:i]
		}
	}
	return path
}

// requireOneSender keeps a guest's file from loading with the rights of whoever
// renames the batch that it was slipped into.
func requireOneSender(batch []engine.Kept) error {
	for _, kept := range batch {
		if first := batch[0]; kept.UID != first.UID && (!access.IsOwner(kept.UID) || !access.IsOwner(first.UID)) {
			return fault.Denied.Errorf("%q and %q were sent by different users and cannot load together; remove one", first.Name, kept.Name)
		}
	}
	return nil
}

// RequireOwnFiles refuses a name under which another user's file is kept, and a
// change to a directory or a batch that holds one.
func RequireOwnFiles(ctx context.Context, t *engine.Table, area engine.Area, name string, action access.Action) (err error) {
	if area == engine.AreaRejected {
		name = strings.TrimSuffix(name, engine.ErrorSuffix)
	}
	var files []engine.Kept
	if action == access.Change {
		if files, err = t.Files().Under(area, batchOf(name)+"/", allFiles); err != nil {
			return err
		}
	}
	if kept, findErr := t.Files().Find(area, name); findErr == nil {
		files = append(files, kept)
	} else if fault.KindOf(findErr) != fault.NotFound {
		err = findErr
	}
	caller, _ := access.CallerOf(ctx)
	for _, kept := range files {
		if kept.UID != caller.UID {
			return fault.Denied.Errorf("%q is in use by another user; choose another name", name)
		}
	}
	return err
}
