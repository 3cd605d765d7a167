package segment

import (
	"context"
	"fmt"
	"slices"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/journal"
)

// Check verifies every checksum and invariant of the store, and returns each
// problem that it finds. It reads the files afresh and changes nothing.
func (s *Store) Check(ctx context.Context) []error {
	fresh, err := s.openToRead(s.dir)
	if err != nil {
		return []error{err}
	}
	defer disk.Release(fresh)
	var problems []error
	for _, t := range fresh.storedTables() {
		c, kind := checker{ctx: ctx, table: t}, "table"
		c.run()
		if fault.KindOf(fresh.requireListed(t)) == fault.NotFound {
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
	table    *Table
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
	st, held, err := t.readHeld()
	if !c.passes(err) {
		return
	}
	defer held.release()
	c.passes(t.log.Verify(st.generation, t.log.End().Offset))
	used := t.usageOf(st)
	for generation := uint64(1); generation < st.generation && c.ctx.Err() == nil; generation++ {
		if t.store.isBackup && !used.logs[generation] { // a backup does not complete a log that it is about to delete
			continue
		}
		if a, err := t.archive(generation); err == nil { // else checkHistory reports it
			c.checkFinishedLog(generation, a.logEnd)
		}
	}
	for _, dir := range []string{segmentsDir, stagingDir, keptDir} {
		_, err := t.store.fsys.List(t.path(dir))
		c.passes(journal.MustExist(err, t.path(dir)))
	}
	c.checkHistory(st)
	c.passes(checkVisibleRows(t.snapshotOf(st)))
	for _, segment := range items(st.segments) {
		if c.ctx.Err() == nil {
			c.passes(checkSegment(segment))
		}
	}
	for _, kept := range items(st.kept) {
		if c.ctx.Err() == nil {
			c.checkKept(*kept)
		}
	}
}

// checkFinishedLog lets a log be missing: clean-up deletes those that no segment
// lies in, and a segment's own check finds that one is lost.
func (c *checker) checkFinishedLog(generation uint64, end int64) {
	t := c.table
	if err := t.log.Verify(generation, end); err != nil {
		names, listErr := t.store.fsys.List(t.path(logDir))
		if listErr != nil || slices.Contains(names, journal.Path("", generation)) {
			c.passes(err)
		}
	}
}

// checkHistory checks that the commits add up to the table as it is.
func (c *checker) checkHistory(st *state) {
	version, rows, consistent := st.version, st.rows, true
	loads := map[uint64]bool{}
	err := c.table.walk(st, nil, func(e *entry) bool {
		consistent = consistent && e.Version == version
		if e.alters {
			version--
		}
		for _, load := range e.loads {
			consistent = consistent && !loads[load.ID] && load.ID < st.nextID
			loads[load.ID] = true
		}
		rows += e.RowsRemoved - e.RowsAdded
		return true
	})
	for _, segment := range items(st.segments) {
		for _, load := range segment.Loads().ToArray() {
			consistent = consistent && loads[load]
		}
	}
	if c.passes(err) && (!consistent || version != 0 || rows != 0) {
		c.passes(journal.Damaged(c.table.path(logDir), "its commits do not add up to version %d with %d rows", st.version, st.rows))
	}
}

// checkVisibleRows checks that the segments show as many rows as the log says.
func checkVisibleRows(s *Snapshot) (err error) {
	defer fault.Recover(&err)
	var rows int64
	for _, segment := range s.Segments() {
		if rows += segment.Rows; !s.MayHide(segment) {
			continue
		}
		files, err := segment.Files()
		if err != nil {
			return err
		}
		for i, file := range files {
			mask, err := s.Hidden(segment, i)
			if err != nil {
				return err
			}
			rows -= mask.CountIn(0, file.Rows())
		}
	}
	if rows != s.Rows() {
		return journal.Damaged(s.table.path(logDir), "it counts %d rows where the segments show %d", s.Rows(), rows)
	}
	return nil
}

func checkSegment(segment *Segment) (err error) {
	defer fault.Recover(&err)
	store := segment.table.store
	files, _, err := segment.open(store.pool.Reader, store.budget.Cache())
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := file.Verify(); err != nil {
			return err
		}
	}
	return segment.checkSides()
}

func (c *checker) checkKept(k Kept) {
	file, err := c.table.OpenKept(k)
	if fault.KindOf(err) != fault.NotFound && c.passes(err) {
		disk.Release(file)
	}
}
