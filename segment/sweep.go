package segment

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/segment/journal"
)

// Sweep deletes the files that the table has stopped using, unless a reader in
// any process may still open them. It gives up no version.
func (t *Table) Sweep(ctx context.Context) error { return t.sweep(ctx, new(Cleaned)) }

func (t *Table) sweep(ctx context.Context, c *Cleaned) error {
	unused, point, err := t.unusedFiles(ctx)
	if err != nil || len(unused) == 0 {
		return err
	}
	t.sweepMu.Lock()
	defer t.sweepMu.Unlock()
	defer t.store.pool.Reset()
	if err := t.findSpans(unused, point); err != nil {
		return err
	}
	for _, f := range unused {
		held, err := t.isHeld(t.unusedSpans[f.path])
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		size := t.sizeOf(f.path)
		if held && !f.index {
			c.HeldFiles, c.HeldBytes = c.HeldFiles+1, c.HeldBytes+size
			continue
		}
		if err := t.remove(f.path); err != nil {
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
func (t *Table) findSpans(unused []unusedFile, point int64) error {
	spans, undated := map[string]span{}, map[key][]string{}
	for _, f := range unused {
		s, known := t.unusedSpans[f.path]
		if !known {
			s = span{startOf(f.generation), point}
		}
		if spans[f.path] = s; !known && f.generation == 0 && !f.index {
			undated[f.segment] = append(undated[f.segment], f.path)
		}
	}
	t.unusedSpans = spans
	if held, err := t.log.HeldIn(everyPoint, point); !held || len(undated) == 0 {
		return err
	}
	st, err := t.read()
	if err != nil {
		return err
	}
	generation := st.generation
	return t.walk(st, func(*archive) bool { generation--; return true }, func(e *entry) bool {
		for _, k := range e.added {
			for _, path := range undated[k] { // a reader may assume a commit that the next generation records
				spans[path] = span{startOf(generation - 1), point}
			}
			delete(undated, k)
		}
		return len(undated) > 0
	})
}

// unusedFile is a file that no state of the log from some point on names.
type unusedFile struct {
	path       string
	segment    key
	generation uint64 // of a log
	index      bool   // the data of an index, which a query can do without
}

// unusedFiles compares the table's directories with its synced log, and returns the point of that.
func (t *Table) unusedFiles(ctx context.Context) (unused []unusedFile, point int64, err error) {
	if _, err := t.read(); err != nil {
		return nil, 0, err
	}
	// A file's mark is made before it and removed after its commit. So, looking in
	// this order, a file that has no mark and is not in the log will never be.
	var names [3][]string
	for i, dir := range []string{segmentsDir, stagingDir, logDir} {
		if names[i], err = t.store.fsys.List(t.path(dir)); err != nil {
			return nil, 0, err
		}
	}
	st, err := t.logged(ctx)
	if err != nil {
		return nil, 0, err
	}
	used := t.usageOf(st)
	if unused, err = t.unusedSegmentFiles(st, used, names[0], names[1]); err != nil {
		return nil, 0, err
	}
	for _, name := range names[2] {
		if generation, ok := journal.GenerationOf(name); ok && generation < st.generation && !used.logs[generation] {
			unused = append(unused, unusedFile{path: t.path(logDir, name), generation: generation})
		}
	}
	if len(unused) > 0 {
		err = t.log.Sync(ctx)
	}
	return unused, st.point(), err
}

// logged is the state with no commit assumed, which is the least that a reader at its point sees.
func (t *Table) logged(ctx context.Context) (logged *state, err error) {
	err = t.write(ctx, func(st *state) error {
		logged = st
		return nil
	})
	return logged, err
}

func (t *Table) unusedSegmentFiles(st *state, used usage, names, staged []string) (unused []unusedFile, err error) {
	sides, data := map[key][]string{}, map[key][]string{}
	for _, name := range names {
		k, suffix, ok := parseKey(name)
		switch path := t.path(segmentsDir, name); {
		case !ok || slices.Contains(staged, k.String()+markSuffix):
		case strings.HasSuffix(suffix, sideSuffix):
			if !used.sides[path] {
				sides[k] = append(sides[k], path)
			}
		case !used.segments[k]:
			data[k] = append(data[k], path)
		}
	}
	for k, paths := range sides {
		for _, path := range paths {
			unused = append(unused, unusedFile{path: path, segment: k, index: data[k] == nil})
		}
	}
	if len(data) == 0 {
		return unused, nil
	}
	// Rows are deleted only on the log's word that it gave them up. Files that it
	// has never heard of may be newer than a log that was put back from a backup.
	err = t.walk(st, nil, func(e *entry) bool {
		for _, s := range e.retired {
			for _, path := range data[s.key] {
				unused = append(unused, unusedFile{path: path, segment: s.key})
			}
			delete(data, s.key)
		}
		return len(data) > 0
	})
	slices.SortFunc(unused, func(a, b unusedFile) int { return strings.Compare(a.path, b.path) })
	return unused, err
}

// usage is what a state and its prepared transactions name.
type usage struct {
	segments map[key]bool
	sides    map[string]bool // by path
	logs     map[uint64]bool // generations that hold inline segments
}

func (t *Table) usageOf(st *state) usage {
	used := usage{map[key]bool{}, map[string]bool{}, map[uint64]bool{}}
	segments := items(st.segments)
	for _, r := range st.pending {
		segments = append(segments, r.change.add...)
		for _, a := range r.change.attach {
			used.sides[t.numberedPath(a.side.key, a.side.number, sideSuffix)] = true
		}
	}
	for _, s := range segments {
		used.segments[s.key] = true
		if s.inline != nil {
			used.logs[s.inline.generation] = true
		}
		for _, f := range s.sides {
			used.sides[t.numberedPath(f.key, f.number, sideSuffix)] = true
		}
	}
	return used
}

// sizeOf is only for a report, so it gives 0 for a file that it cannot measure.
func (t *Table) sizeOf(path string) int64 {
	file, err := t.store.fsys.Open(path, disk.Read)
	if err != nil {
		return 0
	}
	defer disk.Release(file)
	size, _ := file.Size()
	return size
}
