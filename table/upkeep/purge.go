package upkeep

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/tablefs/segment"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/table/compact"
	"example.com/tablefs/table/engine"
)

// namedCopies bounds the files of one kind that a purge names.
const namedCopies = 20

// Purge gives up the table's history, and removes every byte of its deleted rows and
// dropped columns from its files and materialized views. It returns the copies that it cannot reach.
func Purge(ctx context.Context, t *engine.Table) (unreached []string, err error) {
	s := t.Store
	rewrite := func(ctx context.Context, stored *segment.Table) error {
		return compactor(s).Compact(ctx, stored, compact.Major)
	}
	err = reclaim.Purge(ctx, t.Stored, rewrite)
	if err == nil {
		err = s.Keeper.Purge(ctx, t.Name(), rewrite)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot finish purging table %q: %w", t.Name(), err)
	}
	if unreached, err = keptCopies(t); err != nil {
		return nil, err
	}
	left, err := reclaim.EraseTables(ctx, s.Stored)
	if len(left) > 0 {
		unreached = append(unreached, "dropped tables and views: "+quotedNames(left))
	}
	return append(unreached, "tables that were filled from this one",
		"exports, published tables and backups (tablefs publish --retain 0 clears a published table)"), err
}

func keptCopies(t *engine.Table) (copies []string, err error) {
	for _, area := range []struct {
		manifest.Area
		title string
	}{{manifest.AreaRejected, "rejected"}, {manifest.AreaWaiting, "waiting"}, {manifest.AreaRemoved, "removed"}} {
		files, failure := inbox.Of(t.Stored).List(area.Area)
		var names []string
		for _, file := range files {
			names = append(names, file.File)
		}
		if err = errors.Join(err, failure); len(names) > 0 {
			copies = append(copies, area.title+" files: "+quotedNames(names))
		}
	}
	return copies, err
}

func quotedNames(names []string) string {
	text := strings.Trim(fmt.Sprintf("%q", names[:min(len(names), namedCopies)]), "[]")
	if len(names) > namedCopies {
		text += fmt.Sprintf(" and %d more", len(names)-namedCopies)
	}
	return text
}
