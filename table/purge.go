package table

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"example.com/tablefs/segment"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/compact"
)

// namedCopies bounds the files of one kind that a purge names.
const namedCopies = 20

// Purge gives up the table's history, and removes every byte of its deleted rows and
// dropped columns from its files and materialized views. It returns the copies that it cannot reach.
func (t *Table) Purge(ctx context.Context) (unreached []string, err error) {
	s := t.store
	rewrite := func(ctx context.Context, stored *segment.Table) error {
		return s.compactor().Compact(ctx, stored, compact.Major)
	}
	err = reclaim.Purge(ctx, t.stored, rewrite)
	if err == nil {
		err = s.keeper.Purge(ctx, t.Name(), rewrite)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot finish purging table %q: %w", t.Name(), err)
	}
	if unreached, err = t.keptCopies(); err != nil {
		return nil, err
	}
	left, err := reclaim.EraseTables(ctx, s.stored)
	if len(left) > 0 {
		unreached = append(unreached, "dropped tables and views: "+quotedNames(left))
	}
	return append(unreached, "tables that were filled from this one",
		"exports, published tables and backups (tablefs publish --retain 0 clears a published table)"), err
}

func (t *Table) keptCopies() (copies []string, err error) {
	for _, area := range []struct {
		manifest.Area
		title string
	}{{manifest.AreaRejected, "rejected"}, {manifest.AreaWaiting, "waiting"}, {manifest.AreaRemoved, "removed"}} {
		files, failure := inbox.Of(t.stored).List(area.Area)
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

func (s *Store) runPurge(ctx context.Context, purge *syntax.PurgeTable) error {
	t, err := s.Table(purge.Table)
	if err != nil {
		return err
	}
	unreached, err := t.Purge(ctx)
	if err == nil {
		slog.Warn("purged, but other copies of the rows may remain", "table", t.Name(), "in", strings.Join(unreached, "; "))
	}
	return err
}
