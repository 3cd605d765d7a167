package segment

import (
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/journal"
)

func (c *tableCopy) copyLogs() error {
	for generation := range c.source.usageOf(c.state).logs {
		if generation == c.end.Generation {
			continue
		}
		a, err := c.source.archive(generation)
		if err == nil {
			err = c.copyLog(generation, a.logEnd)
		}
		if err != nil {
			return err
		}
	}
	return c.copyLog(c.end.Generation, c.end.Offset)
}

func (c *tableCopy) copyLog(generation uint64, end int64) error {
	dir, shown := c.source.path(logDir), c.shown
	path := journal.Path(dir, generation)
	var err error
	switch {
	case c.logs[generation] == end:
	case generation == shown.Generation:
		err = c.extendLog(end)
	case generation < shown.Generation && c.present[path] && c.source.sizeOf(c.target(path)) >= end:
	default:
		if err = c.copyRecords(dir, c.target(path)+draftSuffix, journal.Position{Generation: generation}, end); err == nil {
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
	ours, theirs, shown := c.previous.path(logDir), c.source.path(logDir), c.shown
	shared, err := c.shared(ours, theirs, shown, end)
	if err != nil {
		return err
	}
	if shared.Offset == 0 {
		return c.diverged(c.previous.log, "its log")
	}
	if shared != shown {
		if open, err := c.backup.previous.owners.ClaimedIn(writerClaim+1, lastOwner+1); err != nil {
			return err
		} else if open {
			return fault.Busy.Errorf("the end of a log in %s must be replaced, which would break its readers; close them and try again", c.backup.dir)
		}
	}
	if shared != shown || !c.previous.log.Sealed() {
		if err := c.seal(ours, shared); err != nil {
			return err
		}
	}
	c.shown = shared
	return c.copyRecords(theirs, journal.Path(ours, shown.Generation), shared, end)
}

func (c *tableCopy) copyHistory() error {
	var copied bool
	for generation := uint64(1); generation < c.state.generation; generation++ {
		path := c.source.historyPath(generation)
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
	now, err := c.source.refresh()
	if err == nil && copied && now.floor > c.state.floor {
		return errPurged
	}
	return err
}
