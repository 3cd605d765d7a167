package views

import (
	"context"
	"slices"
	"strings"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/drops"
)

// These lists and Permit are the whole policy: a name that is not here is for
// the owner alone.
var (
	guestRootFiles     = []string{"_errors.log", "_events.jsonl", "_help.txt", "_running.csv"}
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
		allowed = role&access.Reader != 0 && reads && !r.edited.InViews(entry)
	case path == tablesName:
		allowed = role&access.Reader != 0 && reads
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
		return drops.RequireOwnFiles(ctx, t, area, name, action)
	}
	if !allowed {
		return fault.Denied.Errorf("the mount's owner has not let you do this: --readers may query, and --writers may drop into incoming/")
	}
	return nil
}
