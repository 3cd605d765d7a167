package reclaim

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/tablefs/segment"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

// Sweep deletes the files that the table has stopped using, unless a reader in
// any process may still open them. It gives up no version.
func Sweep(ctx context.Context, t *segment.Table) error { return sweepTable(ctx, t, new(Cleaned)) }

func sweepTable(ctx context.Context, t *segment.Table, c *Cleaned) error {
	unused, point, err := UnusedFiles(ctx, t)
	if err != nil || len(unused) == 0 {
		return err
	}
	t.Unused.Lock()
	defer t.Unused.Unlock()
	defer t.Dir.Pool.Reset()
	if err := findSpans(t, unused, point); err != nil {
		return err
	}
	for _, f := range unused {
		pinned, err := t.Log.IsPinned(t.Unused.Spans[f.Path])
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		size := t.Dir.SizeOf(f.Path)
		if pinned && !f.index {
			c.PinnedFiles, c.PinnedBytes = c.PinnedFiles+1, c.PinnedBytes+size
			continue
		}
		if err := t.Dir.Remove(f.Path); err != nil {
			return err
		}
		if f.index {
			c.IndexFiles, c.IndexBytes = c.IndexFiles+1, c.IndexBytes+size
		} else {
			c.DataFiles, c.DataBytes = c.DataFiles+1, c.DataBytes+size
		}
	}
	return nil
}

// findSpans bounds the readers that each file waits for, so that neither one that
// stays open for months nor many that always overlap keep what they cannot read.
func findSpans(t *segment.Table, unused []unusedFile, point int64) error {
	spans, undated := map[string]commitlog.Span{}, map[manifest.Key][]string{}
	for _, f := range unused {
		s, known := t.Unused.Spans[f.Path]
		if !known {
			s = commitlog.Span{From: commitlog.StartOf(f.generation), To: point}
		}
		if spans[f.Path] = s; !known && f.generation == 0 && !f.index {
			undated[f.segment] = append(undated[f.segment], f.Path)
		}
	}
	t.Unused.Spans = spans
	if pinned, err := t.Log.Journal.PinnedIn(commitlog.EveryPoint, point); !pinned || len(undated) == 0 {
		return err
	}
	st, err := t.Read()
	if err != nil {
		return err
	}
	generation := st.Generation
	return t.Log.History(st).Walk(func(*manifest.Archive) bool { generation--; return true }, func(e *manifest.Entry) bool {
		for _, k := range e.Added {
			for _, path := range undated[k] { // a reader may assume a commit that the next generation records
				spans[path] = commitlog.Span{From: commitlog.StartOf(generation - 1), To: point}
			}
			delete(undated, k)
		}
		return len(undated) > 0
	})
}

// unusedFile is a file that no state of the log from some point on names.
type unusedFile struct {
	Path       string
	segment    manifest.Key
	generation uint64 // of a log
	index      bool   // the data of an index, which a query can do without
}

// UnusedFiles compares the table's directories with its synced log, and returns the point of that.
func UnusedFiles(ctx context.Context, t *segment.Table) (unused []unusedFile, point int64, err error) {
	if _, err := t.Read(); err != nil {
		return nil, 0, err
	}
	// A file's marker is made before it and removed after its commit. So, looking in
	// this order, a file that has no marker and is not in the log will never be.
	var names [3][]string
	for i, dir := range []string{dirs.SegmentsDir, dirs.StagingDir, dirs.LogDir} {
		if names[i], err = t.Dir.List(dir); err != nil {
			return nil, 0, err
		}
	}
	st, err := loggedState(ctx, t)
	if err != nil {
		return nil, 0, err
	}
	used := commitlog.UsageOf(t.Dir, st)
	if unused, err = unusedSegmentFiles(t, st, used, names[0], names[1]); err != nil {
		return nil, 0, err
	}
	for _, name := range names[2] {
		if generation, ok := journal.GenerationOf(name); ok && generation < st.Generation && !used.Logs[generation] {
			unused = append(unused, unusedFile{Path: t.Dir.Path(dirs.LogDir, name), generation: generation})
		}
	}
	if len(unused) > 0 {
		err = t.Log.Journal.Sync(ctx)
	}
	return unused, commitlog.PointOf(st), err
}

// loggedState is the state with no commit assumed, which is the least that a reader at its point sees.
func loggedState(ctx context.Context, t *segment.Table) (logged *manifest.State, err error) {
	err = t.Log.Write(ctx, func(st *manifest.State) error {
		logged = st
		return nil
	})
	return logged, err
}

func unusedSegmentFiles(t *segment.Table, st *manifest.State, used commitlog.Usage, names, staged []string) (unused []unusedFile, err error) {
	sides, data := map[manifest.Key][]string{}, map[manifest.Key][]string{}
	for _, name := range names {
		k, suffix, ok := manifest.ParseKey(name)
		switch path := t.Dir.Path(dirs.SegmentsDir, name); {
		case !ok || slices.Contains(staged, k.String()+dirs.MarkerSuffix):
		case strings.HasSuffix(suffix, dirs.SideSuffix):
			if !used.Sides[path] {
				sides[k] = append(sides[k], path)
			}
		case !used.Segments[k]:
			data[k] = append(data[k], path)
		}
	}
	for k, paths := range sides {
		for _, path := range paths {
			unused = append(unused, unusedFile{Path: path, segment: k, index: data[k] == nil})
		}
	}
	if len(data) == 0 {
		return unused, nil
	}
	// Rows are deleted only on the log's word that it gave them up. Files that it
	// has never heard of may be newer than a log that was put back from a backup.
	err = t.Log.History(st).Walk(nil, func(e *manifest.Entry) bool {
		for _, s := range e.Retired {
			for _, path := range data[s.Key] {
				unused = append(unused, unusedFile{Path: path, segment: s.Key})
			}
			delete(data, s.Key)
		}
		return len(data) > 0
	})
	slices.SortFunc(unused, func(a, b unusedFile) int { return strings.Compare(a.Path, b.Path) })
	return unused, err
}
