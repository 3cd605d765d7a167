// Package verify checks every checksum and invariant of a store.
package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/internal/segfile"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

// Store verifies every checksum and invariant of the store, and returns each
// problem that it finds. It reads the files afresh and changes nothing.
func Store(ctx context.Context, s *segment.Store) []error {
	fresh, err := s.OpenToRead(ctx, s.Dir.Root)
	if err != nil {
		return []error{err}
	}
	defer disk.Release(fresh)
	var problems []error
	for _, t := range fresh.Catalog.Stored() {
		c, kind := checker{ctx: ctx, table: fresh.TableOf(t)}, "table"
		c.run()
		if fault.KindOf(fresh.Catalog.RequireListed(t)) == fault.NotFound {
			kind = "dropped table"
		}
		for _, problem := range c.problems {
			problems = append(problems, fmt.Errorf("%s %q: %w", kind, t.Name(), problem))
		}
	}
	if ctx.Err() != nil {
		problems = append(problems, fmt.Errorf("the check did not finish: %w", ctx.Err()))
	}
	return problems
}

type checker struct {
	ctx      context.Context
	table    *segment.Table
	problems []error
}

func (c *checker) passes(err error) bool {
	if err != nil {
		c.problems = append(c.problems, err)
	}
	return err == nil
}

func (c *checker) run() {
	t := c.table
	st, pin, err := t.Log.ReadPinned(t.Read)
	if !c.passes(err) {
		return
	}
	defer pin.Release()
	c.passes(t.Log.Journal.Verify(st.Generation, t.Log.Journal.End().Offset))
	used := commitlog.UsageOf(t.Dir, st)
	for generation := uint64(1); generation < st.Generation && c.ctx.Err() == nil; generation++ {
		if t.Dir.IsBackup && !used.Logs[generation] { // a backup does not complete a log that it is about to delete
			continue
		}
		if a, err := t.Log.Archives.Archive(generation); err == nil { // else checkHistory reports it
			c.checkFinishedLog(generation, a.LogEnd)
		}
	}
	for _, dir := range []string{dirs.SegmentsDir, dirs.StagingDir, dirs.KeptDir} {
		_, err := t.Dir.List(dir)
		c.passes(journal.MustExist(err, t.Dir.Path(dir)))
	}
	c.checkHistory(st)
	c.passes(checkVisibleRows(t))
	for _, s := range manifest.Items(st.Segments) {
		if c.ctx.Err() == nil {
			c.passes(checkSegment(t, s))
		}
	}
	for _, kept := range manifest.Items(st.Kept) {
		if c.ctx.Err() == nil {
			c.checkKept(*kept)
		}
	}
}

// checkFinishedLog lets a log be missing: clean-up deletes those that no segment
// lies in, and a segment's own check finds that one is lost.
func (c *checker) checkFinishedLog(generation uint64, end int64) {
	t := c.table
	if err := t.Log.Journal.Verify(generation, end); err != nil {
		names, listErr := t.Dir.List(dirs.LogDir)
		if listErr != nil || slices.Contains(names, journal.Path("", generation)) {
			c.passes(err)
		}
	}
}

// checkHistory checks that the commits add up to the table as it is.
func (c *checker) checkHistory(st *manifest.State) {
	version, rows, consistent := st.Version, st.Rows, true
	loads := map[uint64]bool{}
	err := c.table.Log.History(st).Walk(nil, func(e *manifest.Entry) bool {
		consistent = consistent && e.Version == version
		if e.Alters {
			version--
		}
		for _, load := range e.Loads {
			consistent = consistent && !loads[load.ID] && load.ID < st.NextID
			loads[load.ID] = true
		}
		rows += e.RowsRemoved - e.RowsAdded
		return true
	})
	for _, s := range manifest.Items(st.Segments) {
		for _, load := range s.Loads().ToArray() {
			consistent = consistent && loads[load]
		}
	}
	if c.passes(err) && (!consistent || version != 0 || rows != 0) {
		c.passes(journal.Damaged(c.table.Dir.Path(dirs.LogDir), "its commits do not add up to version %d with %d rows", st.Version, st.Rows))
	}
}

// checkVisibleRows checks that the segments show as many rows as the log says.
func checkVisibleRows(t *segment.Table) (err error) {
	defer fault.Recover(&err)
	now, err := t.Snapshot()
	if err != nil {
		return err
	}
	defer now.Close()
	var rows int64
	for _, s := range now.Segments() {
		if rows += s.Rows; !now.MayHide(s) {
			continue
		}
		files, err := now.Files(s)
		if err != nil {
			return err
		}
		for i, file := range files {
			mask, err := now.Hidden(s, i)
			if err != nil {
				return err
			}
			rows -= mask.CountIn(0, file.Rows())
		}
	}
	if rows != now.Rows() {
		return journal.Damaged(t.Dir.Path(dirs.LogDir), "it counts %d rows where the segments show %d", now.Rows(), rows)
	}
	return nil
}

func checkSegment(t *segment.Table, s *manifest.Segment) (err error) {
	defer fault.Recover(&err)
	files, _, err := segfile.Open(t.Dir, s, t.Dir.Pool.Reader)
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := file.Verify(); err != nil {
			return err
		}
	}
	for _, f := range s.Sides {
		side, err := segfile.OpenSide(t.Dir, s, f)
		if err == nil {
			err = side.Verify()
		}
		if err = segment.ExcuseLoss(t, s, f, err); err != nil && !errors.Is(err, segment.ErrDetached) {
			return err
		}
	}
	return nil
}

func (c *checker) checkKept(k manifest.Kept) {
	file, err := inbox.Of(c.table).Open(k)
	if fault.KindOf(err) != fault.NotFound && c.passes(err) {
		disk.Release(file)
	}
}
