package segment

import (
	"slices"
	"strings"

	"example.com/tablefs/internal/disk"
)

// cleanSides deletes the side files that no segment has any more.
func (t *Table) cleanSides(c *Cleaned) error {
	// A file's mark is made before it and removed after its commit. So, looking in
	// this order, a file that has no mark and is not in the log will never be.
	names, err := t.store.fsys.List(t.path(segmentsDir))
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, sideSuffix) })
	if err != nil || len(names) == 0 {
		return err
	}
	staged, err := t.store.fsys.List(t.path(stagingDir))
	if err != nil {
		return err
	}
	used, err := t.sidesInUse()
	if err != nil {
		return err
	}
	for _, name := range names {
		path := t.path(segmentsDir, name)
		if k, _, ok := parseKey(name); !ok || used[path] || slices.Contains(staged, k.String()+markSuffix) {
			continue
		}
		size := t.sizeOf(path)
		if err := t.remove(path); err != nil {
			return err
		}
		c.IndexFiles, c.IndexBytes = c.IndexFiles+1, c.IndexBytes+size
	}
	return nil
}

// sidesInUse returns the paths of the side files that the synced log needs.
func (t *Table) sidesInUse() (map[string]bool, error) {
	st, err := t.read()
	if err == nil {
		err = t.flush()
	}
	if err != nil {
		return nil, err
	}
	used := map[string]bool{}
	note := func(segments []*Segment) {
		for _, s := range segments {
			for _, f := range s.sides {
				used[t.numberedPath(f.key, f.number, sideSuffix)] = true
			}
		}
	}
	note(items(st.segments))
	for _, r := range st.pending {
		note(r.change.add)
		for _, a := range r.change.attach {
			used[t.numberedPath(a.side.key, a.side.number, sideSuffix)] = true
		}
	}
	return used, nil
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
