package commitlog

import (
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
)

// Usage is what a state and its prepared transactions name.
type Usage struct {
	Segments map[manifest.Key]bool
	Sides    map[string]bool // by path
	Logs     map[uint64]bool // generations that hold inline segments
}

func UsageOf(dir *dirs.Table, st *manifest.State) Usage {
	used := Usage{map[manifest.Key]bool{}, map[string]bool{}, map[uint64]bool{}}
	segments := manifest.Items(st.Segments)
	for _, r := range st.Pending {
		segments = append(segments, r.Change.Add...)
		for _, a := range r.Change.Attach {
			used.Sides[dir.SidePath(a.Side)] = true
		}
	}
	for _, s := range segments {
		used.Segments[s.Key] = true
		if s.Location != nil {
			used.Logs[s.Location.Generation] = true
		}
		for _, f := range s.Sides {
			used.Sides[dir.SidePath(f)] = true
		}
	}
	return used
}
