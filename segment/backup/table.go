package backup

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
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

var copiedDirs = []string{dirs.LogDir, dirs.SegmentsDir, dirs.KeptDir}

// tableCopy brings one table of a backup up to date. Its paths are the source's unless they say otherwise.
type tableCopy struct {
	*run
	source   *segment.Table
	previous *segment.Table   // nil if the backup does not show the table yet
	shown    journal.Position // where the log of previous ends
	dir      string

	state *manifest.State  // to be shown, with the transactions that are prepared in it committed
	end   journal.Position // of that state in the log

	logs    map[uint64]int64          // how far this run has copied each generation
	present map[string]bool           // the backup has a verified copy
	listed  map[manifest.Key][]string // the data files of the source's segments

	mu sync.Mutex
	// Drafts that get their names only with the new state: recovery would take a kept file that the
	// log lacks for an interrupted one, and a purged history file cannot describe the old versions.
	kept, purged map[string]bool
}

func (b *run) copyOf(t *segment.Table) *tableCopy {
	if b.copies[t.Dir.ID] == nil {
		b.copies[t.Dir.ID] = &tableCopy{
			run: b, source: t, dir: b.path(dirs.TablesDir, t.Dir.ID.String()), logs: map[uint64]int64{}, kept: map[string]bool{},
		}
	}
	return b.copies[t.Dir.ID]
}

// target is where the backup keeps a file of the source.
func (c *tableCopy) target(path string) string {
	return c.dir + strings.TrimPrefix(path, c.source.Dir.Home)
}

// stage copies all that the table's latest state needs. A file may go before it is
// copied. Then a later state is tried, and if that needs the file too, it is lost.
func (c *tableCopy) stage() error {
	if c.previous == nil {
		if err := errors.Join(c.makeDirs(filepath.Dir(c.dir), filepath.Base(c.dir)), c.makeDirs(c.dir, dirs.LogDir, dirs.SegmentsDir, dirs.StagingDir, dirs.KeptDir)); err != nil {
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
		return journal.CreateSealed(c.fsys, filepath.Join(c.dir, dirs.LogDir), c.end)
	}
	return nil
}

var ErrAbortUnrecorded = fault.Busy.Errorf("a stopped process has kept a cancelled load out of its log; " +
	"resume or end that process, run `tablefs clean` on the store, and try again")

// chooseState finds a state none of whose prepared transactions goes on to abort, since in
// a copy they all count as committed. One that stays undecided is included, as after a crash.
func (c *tableCopy) chooseState() error {
	t := c.source
	for deadline := time.Now().Add(segment.ConflictWait); time.Now().Before(deadline); {
		st, err := t.Log.Refresh()
		if err != nil {
			return err
		}
		end := t.Log.Journal.End()
		if err := t.AwaitPrepared(c.ctx); err != nil {
			return err
		}
		later, err := t.Log.Refresh()
		if err != nil {
			return err
		}
		if len(later.Pending) == 0 {
			st, end = later, t.Log.Journal.End()
		}
		if later.Generation != st.Generation || slices.ContainsFunc(st.Pending, func(r *manifest.Record) bool { return slices.Contains(later.Aborted, r.ID) }) {
			continue
		}
		for _, r := range st.Pending {
			if aborted, err := t.Log.HasTombstone(r.ID); aborted || err != nil {
				return cmp.Or(err, ErrAbortUnrecorded)
			}
		}
		var pending []manifest.Key
		for _, r := range st.Pending {
			pending = append(pending, r.ID)
		}
		c.state, c.end = st.Assuming(pending), end
		return nil
	}
	return fault.Busy.Errorf("its writers kept cancelling their loads for %v; try again", segment.ConflictWait)
}

func (c *tableCopy) survey() error {
	c.present, c.listed, c.purged = map[string]bool{}, map[manifest.Key][]string{}, map[string]bool{}
	for _, dir := range copiedDirs {
		names, err := c.fsys.List(filepath.Join(c.dir, dir))
		if err != nil {
			return err
		}
		for _, name := range names {
			c.present[c.source.Dir.Path(dir, name)] = true
		}
	}
	names, err := c.fsys.List(c.source.Dir.Path(dirs.SegmentsDir))
	for _, name := range names {
		if k, suffix, ok := manifest.ParseKey(name); ok && strings.HasSuffix(suffix, dirs.DataSuffix) {
			c.listed[k] = append(c.listed[k], c.source.Dir.Path(dirs.SegmentsDir, name))
		}
	}
	return err
}

// copyFiles starts with the files that are likeliest to go: kept ones, and then the newest segments.
func (c *tableCopy) copyFiles() error {
	kept, segments := manifest.Items(c.state.Kept), manifest.Items(c.state.Segments)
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
	if err := c.nameAll(c.kept, dirs.KeptDir); err != nil {
		return err
	}
	if c.previous != nil {
		if err := c.seal(c.previous.Dir.Path(dirs.LogDir), c.end); err != nil {
			return err
		}
	}
	return c.nameAll(c.purged, dirs.LogDir)
}

// needed returns a test of whether the new state needs a file.
func (c *tableCopy) needed() func(path string) bool {
	t, used := c.source, commitlog.UsageOf(c.source.Dir, c.state)
	named := used.Sides
	named[t.Dir.Path(dirs.LogDir, journal.HeadName)], used.Logs[c.end.Generation] = true, true
	for generation := range used.Logs {
		named[t.Dir.LogPath(generation)] = true
	}
	for generation := uint64(1); generation < c.state.Generation; generation++ {
		named[t.Dir.HistoryPath(generation)] = true
	}
	for _, k := range manifest.Items(c.state.Kept) {
		named[t.Dir.KeptPath(k.Key)] = true
	}
	return func(path string) bool {
		k, suffix, _ := manifest.ParseKey(filepath.Base(path))
		return named[path] || used.Segments[k] && (strings.HasSuffix(suffix, dirs.DataSuffix) || path == t.Dir.IndexPath(k))
	}
}

// removeUnneeded looks for readers only after publish, so one that it misses sees the new state.
func (c *tableCopy) removeUnneeded() error {
	point, needed := commitlog.PointOf(c.state), c.needed()
	held, err := c.isRead(c.dir, commitlog.Span{From: commitlog.EveryPoint, To: point})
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
			case needed(c.source.Dir.Path(dir, name)):
			case held && filepath.Ext(name) != DraftSuffix:
				c.result.PinnedFiles++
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
