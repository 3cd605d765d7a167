package views

import (
	"context"
	"slices"
	"strings"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/engine"
)

// Sharer is a Tree that guests may use. The transport asks it before every
// request of theirs, and lists only the names that they may read.
type Sharer interface {
	// Permit judges an action by the context's Caller on a path below the root.
	Permit(ctx context.Context, role access.Role, action access.Action, path string) error
}

// These lists and Permit are the whole policy: a name that is not here is for
// the owner alone.
var (
	guestRootFiles     = []string{"_errors.log", "_help.txt"}
	readerTableEntries = []string{"columns.csv", "history.csv", "loads.csv", "query", "schema.sql", "segments.csv"}
	writerAreas        = map[string]engine.Area{"incoming": engine.AreaWaiting, "rejected": engine.AreaRejected}
)

func (r *rootDir) Permit(ctx context.Context, role access.Role, action access.Action, path string) error {
	top, below, _ := strings.Cut(path, "/")
	entry, name, _ := strings.Cut(below, "/")
	reads := action == access.Read
	area, isArea := writerAreas[entry]
	var allowed bool
	switch {
	case top == savedDirName: // an editor's files hold the owner's unsaved text
		allowed = role&access.Reader != 0 && reads && !r.scratch.InViews(entry)
	case strings.HasPrefix(top, "_"):
		allowed = role != 0 && reads && slices.Contains(guestRootFiles, path)
	case below == "":
		allowed = role != 0 && reads
	case !isArea:
		allowed = role&access.Reader != 0 && reads && slices.Contains(readerTableEntries, entry)
	case role&access.Writer != 0 && name == "":
		allowed = reads
	case role&access.Writer != 0:
		t, err := r.store.Table(top)
		if err != nil {
			return err
		}
		return requireOwnFiles(ctx, t, area, name, action)
	}
	if !allowed {
		return fault.Denied.Errorf("the mount's owner has not let you do this: --readers may query, and --writers may drop into incoming/")
	}
	return nil
}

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

// requireOwnFiles refuses a name under which another user's file is kept, and a
// change to a directory or a batch that holds one.
func requireOwnFiles(ctx context.Context, t *engine.Table, area engine.Area, name string, action access.Action) (err error) {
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
