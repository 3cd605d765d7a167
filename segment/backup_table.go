package segment

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/segment/journal"
)

var copiedDirs = []string{logDir, segmentsDir, keptDir}

// tableCopy brings one table of a backup up to date. Its paths are the source's unless they say otherwise.
type tableCopy struct {
	*backup
	source   *Table
	previous *Table           // nil if the backup does not show the table yet
	shown    journal.Position // where the log of previous ends
	dir      string

	state *state           // to be shown, with the transactions that are prepared in it committed
	end   journal.Position // of that state in the log

	logs    map[uint64]int64 // how far this run has copied each generation
	present map[string]bool  // the backup has a verified copy
	listed  map[key][]string // the data files of the source's segments

	mu sync.Mutex
	// Drafts that get their names only with the new state: recovery would take a kept file that the
	// log lacks for an interrupted one, and a purged history file cannot describe the old versions.
	kept, purged map[string]bool
}

func (b *backup) copyOf(t *Table) *tableCopy {
	if b.copies[t.id] == nil {
		b.copies[t.id] = &tableCopy{
			backup: b, source: t, dir: b.path(tablesDir, t.id.String()), logs: map[uint64]int64{}, kept: map[string]bool{},
		}
	}
	return b.copies[t.id]
}

// target is where the backup keeps a file of the source.
func (c *tableCopy) target(path string) string { return c.dir + strings.TrimPrefix(path, c.source.dir) }

// stage copies all that the table's latest state needs. A file may go before it is
// copied. Then a later state is tried, and if that needs the file too, it is lost.
func (c *tableCopy) stage() error {
	if c.previous == nil {
		if err := errors.Join(c.makeDirs(filepath.Dir(c.dir), filepath.Base(c.dir)), c.makeDirs(c.dir, logDir, segmentsDir, stagingDir, keptDir)); err != nil {
			return err
		}
	}
	for missed := map[string]bool{}; ; {
		err := c.tryStage()
		var gone goneError
		switch {
		case errors.Is(err, errPurged):
		case errors.As(err, &gone) && !missed[gone.path]:
			missed[gone.path] = true
		default:
			return err
		}
	}
}

var errPurged = errors.New("a purge may have rewritten the history")

func (c *tableCopy) tryStage() error {
	for _, step := range []func() error{c.chooseState, c.survey, c.copyFiles, c.copyLogs, c.copyHistory} {
		if err := cmp.Or(step(), c.ctx.Err()); err != nil {
			return err
		}
	}
	for _, dir := range copiedDirs {
		if err := c.fsys.SyncDir(filepath.Join(c.dir, dir)); err != nil {
			return err
		}
	}
	if c.previous == nil {
		return journal.CreateSealed(c.fsys, filepath.Join(c.dir, logDir), c.end)
	}
	return nil
}

var errAbortUnrecorded = fault.Busy.Errorf("a stopped process has kept a cancelled load out of its log; " +
	"resume or end that process, run `tablefs clean` on the store, and try again")

// chooseState finds a state none of whose prepared transactions goes on to abort, since in
// a copy they all count as committed. One that stays undecided is included, as after a crash.
func (c *tableCopy) chooseState() error {
	t := c.source
	for deadline := time.Now().Add(conflictWait); time.Now().Before(deadline); {
		st, err := t.refresh()
		if err != nil {
			return err
		}
		end := t.log.End()
		if err := t.AwaitPrepared(c.ctx); err != nil {
			return err
		}
		later, err := t.refresh()
		if err != nil {
			return err
		}
		if len(later.pending) == 0 {
			st, end = later, t.log.End()
		}
		if later.generation != st.generation || slices.ContainsFunc(st.pending, func(r *record) bool { return slices.Contains(later.aborted, r.id) }) {
			continue
		}
		for _, r := range st.pending {
			if aborted, err := t.hasTombstone(r.id); aborted || err != nil {
				return cmp.Or(err, errAbortUnrecorded)
			}
		}
		c.state, c.end = st.clone(), end
		for _, r := range st.pending {
			c.state.commit(c.state.take(0), r.time)
		}
		return nil
	}
	return fault.Busy.Errorf("its writers kept cancelling their loads for %v; try again", conflictWait)
}

func (c *tableCopy) survey() error {
	c.present, c.listed, c.purged = map[string]bool{}, map[key][]string{}, map[string]bool{}
	for _, dir := range copiedDirs {
		names, err := c.fsys.List(filepath.Join(c.dir, dir))
		if err != nil {
			return err
		}
		for _, name := range names {
			c.present[c.source.path(dir, name)] = true
		}
	}
	names, err := c.fsys.List(c.source.path(segmentsDir))
	for _, name := range names {
		if k, suffix, ok := parseKey(name); ok && strings.HasSuffix(suffix, dataSuffix) {
			c.listed[k] = append(c.listed[k], c.source.path(segmentsDir, name))
		}
	}
	return err
}

// copyFiles starts with the files that are likeliest to go: kept ones, and then the newest segments.
func (c *tableCopy) copyFiles() error {
	kept, segments := items(c.state.kept), items(c.state.segments)
	slices.Reverse(segments)
	// Not work.Each, whose cores would be kept from loads and queries while a copy waits for the disk.
	group, ctx := errgroup.WithContext(c.ctx)
	group.SetLimit(work.Cores())
	for i := 0; i < len(kept)+len(segments) && ctx.Err() == nil; i++ {
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			if i < len(kept) {
				return c.copyKept(kept[i])
			}
			return c.copySegment(segments[i-len(kept)])
		})
	}
	return cmp.Or(group.Wait(), c.ctx.Err())
}

// publish shows the new state. It needs no disk space.
func (c *tableCopy) publish() error {
	needed := c.needed()
	for path := range c.kept {
		if !needed(path) {
			delete(c.kept, path)
		}
	}
	if err := c.nameAll(c.kept, keptDir); err != nil {
		return err
	}
	if c.previous != nil {
		if err := c.seal(c.previous.path(logDir), c.end); err != nil {
			return err
		}
	}
	return c.nameAll(c.purged, logDir)
}

// needed returns a test of whether the new state needs a file.
func (c *tableCopy) needed() func(path string) bool {
	t, used := c.source, c.source.usageOf(c.state)
	named := used.sides
	named[t.path(logDir, journal.HeadName)], used.logs[c.end.Generation] = true, true
	for generation := range used.logs {
		named[journal.Path(t.path(logDir), generation)] = true
	}
	for generation := uint64(1); generation < c.state.generation; generation++ {
		named[t.historyPath(generation)] = true
	}
	for _, k := range items(c.state.kept) {
		named[t.keptPath(k.key)] = true
	}
	return func(path string) bool {
		k, suffix, _ := parseKey(filepath.Base(path))
		return named[path] || used.segments[k] && (strings.HasSuffix(suffix, dataSuffix) || path == t.indexPath(k))
	}
}

// removeUnneeded looks for readers only after publish, so one that it misses sees the new state.
func (c *tableCopy) removeUnneeded() error {
	point, needed := c.state.point(), c.needed()
	held, err := c.isRead(c.dir, span{everyPoint, point})
	if err != nil {
		return err
	}
	for _, dir := range copiedDirs {
		names, err := c.fsys.List(filepath.Join(c.dir, dir))
		if err != nil {
			return err
		}
		for _, name := range names {
			switch {
			case needed(c.source.path(dir, name)):
			case held && filepath.Ext(name) != draftSuffix:
				c.result.HeldFiles++
			default:
				if err := disk.RemoveIfPresent(c.fsys, filepath.Join(c.dir, dir, name)); err == nil {
					c.result.RemovedFiles++
				} else if !isKeptOpen(err) {
					return err
				}
			}
		}
		if err := c.fsys.SyncDir(filepath.Join(c.dir, dir)); err != nil {
			return err
		}
	}
	return nil
}
