package backup

import (
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
)

func (c *tableCopy) copyLogs() error {
	for generation := range commitlog.UsageOf(c.source.Dir, c.state).Logs {
		if generation == c.end.Generation {
			continue
		}
		a, err := c.source.Log.Archives.Archive(generation)
		if err == nil {
			err = c.copyLog(generation, a.LogEnd)
		}
		if err != nil {
			return err
		}
	}
	return c.copyLog(c.end.Generation, c.end.Offset)
}

func (c *tableCopy) copyLog(generation uint64, end int64) error {
	dir, shown := c.source.Dir.Path(dirs.LogDir), c.shown
	path := journal.Path(dir, generation)
	var err error
	switch {
	case c.logs[generation] == end:
	case generation == shown.Generation:
		err = c.extendLog(end)
	case generation < shown.Generation && c.present[path] && c.source.Dir.SizeOf(c.target(path)) >= end:
	default:
		if err = c.copyRecords(dir, c.target(path)+DraftSuffix, journal.Position{Generation: generation}, end); err == nil {
			err = c.name(path)
		}
	}
	if err == nil {
		c.logs[generation] = end
	}
	return err
}

// extendLog adds to the generation that the backup shows. Its last commit records may not be the source's,
// if it was opened for writing or the source lost them in a power cut, and then they are taken back first.
func (c *tableCopy) extendLog(end int64) error {
	ours, theirs, shown := c.previous.Dir.Path(dirs.LogDir), c.source.Dir.Path(dirs.LogDir), c.shown
	shared, err := c.shared(ours, theirs, shown, end)
	if err != nil {
		return err
	}
	if shared.Offset == 0 {
		return c.diverged(c.previous.Log.Journal, "its log")
	}
	if shared != shown {
		if open, err := c.run.previous.Dir.Owners.ClaimedIn(dirs.WriterClaim+1, dirs.LastOwner+1); err != nil {
			return err
		} else if open {
			return fault.Busy.Errorf("the end of a log in %s must be replaced, which would break its readers; close them and try again", c.run.dir)
		}
	}
	if shared != shown || !c.previous.Log.Journal.Sealed() {
		if err := c.seal(ours, shared); err != nil {
			return err
		}
	}
	c.shown = shared
	return c.copyRecords(theirs, journal.Path(ours, shown.Generation), shared, end)
}

func (c *tableCopy) copyHistory() error {
	var copied bool
	for generation := uint64(1); generation < c.state.Generation; generation++ {
		path := c.source.Dir.HistoryPath(generation)
		drafted, err := c.draftHistory(path)
		switch {
		case err != nil || !drafted:
		case c.present[path] && generation < c.shown.Generation:
			c.purged[path] = true
		default:
			err = c.name(path)
		}
		if copied = copied || drafted; err != nil {
			return err
		}
	}
	now, err := c.source.Log.Refresh()
	if err == nil && copied && now.Floor > c.state.Floor {
		return errPurged
	}
	return err
}
