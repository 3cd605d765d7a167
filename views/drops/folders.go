package drops

import (
	"context"
	"maps"
	"path"
	"strings"
	"sync"
	"time"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/table/engine"
)

// folder is a subdirectory of incoming/ or overwrite/, known by its prefix. The
// store has only the names of waiting files, so an empty one lives in memory.
//
// One that its creator filled goes when the creator exits. If it stayed, a second
// `cp -r d incoming/d` would land in d/d and load again under other names.
type folder struct {
	creator    access.Command // nil without a mount
	filled     bool
	burst      uint64 // in which it was last filled
	bequeathed bool
}

func (f *folder) spent() bool { return f == nil || f.filled && f.creator != nil && f.creator.Ended() }

// folders holds those of every table.
type folders struct {
	mu      sync.Mutex
	byTable map[engine.ID]map[string]*folder
}

func commandOf(ctx context.Context) access.Command {
	caller, _ := access.CallerOf(ctx)
	return caller.Command
}

func burstOf(c access.Command) uint64 {
	if c == nil {
		return 0
	}
	return c.Burst()
}

// of needs all.mu.
func (all *folders) of(t engine.ID) map[string]*folder {
	if all.byTable == nil {
		all.byTable = map[engine.ID]map[string]*folder{}
	}
	if all.byTable[t] == nil {
		all.byTable[t] = map[string]*folder{}
	}
	return all.byTable[t]
}

func (all *folders) has(t *engine.Table, prefix string) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	return !all.of(t.ID())[prefix].spent()
}

func (all *folders) under(t *engine.Table, prefix string) []string {
	all.mu.Lock()
	defer all.mu.Unlock()
	var found []string
	for name, f := range all.of(t.ID()) {
		if strings.HasPrefix(name, prefix) && !f.spent() {
			found = append(found, name)
		}
	}
	return found
}

func (all *folders) add(ctx context.Context, in *incomingDir, name string) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	folders, creator, prefix := all.of(in.table.ID()), commandOf(ctx), in.prefix+name+"/"
	if parent := folders[in.prefix]; in.below != "" && !holdsFiles(in.below) && folders[prefix] == nil {
		if parent.spent() || parent.filled && parent.burst != burstOf(creator) && name == path.Base(in.below) {
			return fault.Denied.Errorf("%q is left from an earlier copy, and a second copy inside it would load the same files under new names; "+
				"rename or remove the files that wait in it, then try again", in.below)
		}
	}
	if len(folders) >= limits.Subdirectories {
		maps.DeleteFunc(folders, func(_ string, f *folder) bool { return f.spent() })
	}
	if len(folders) >= limits.Subdirectories {
		return fault.TooLarge.Errorf("cannot make %q: the limit is %d subdirectories; remove some", name, limits.Subdirectories)
	}
	folders[prefix] = &folder{creator: creator}
	return nil
}

// use notes that the caller changes a folder's files. One that only its
// waiting files kept now stays until the caller exits, as `rm -r` expects.
func (all *folders) use(ctx context.Context, in *incomingDir) {
	if in.below == "" {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	folders, user := all.of(in.table.ID()), commandOf(ctx)
	for end := len(in.prefix) - len(in.below); end < len(in.prefix); end++ {
		if in.prefix[end] != '/' {
			continue
		}
		if f := folders[in.prefix[:end+1]]; f.spent() || f.creator == user || f.filled && isForgotten(f.creator) {
			folders[in.prefix[:end+1]] = &folder{creator: user, filled: true, burst: burstOf(user)}
		}
	}
}

func (all *folders) remove(t *engine.Table, prefix string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	maps.DeleteFunc(all.of(t.ID()), func(name string, _ *folder) bool { return strings.HasPrefix(name, prefix) })
}

// Folder is a folder on its way to the next daemon.
type Folder struct {
	Table  engine.ID
	Prefix string
	Filled bool
}

// forgotten stands for the creator of a folder that an earlier daemon knew. If it is still at work, it soon uses the folder again.
type forgotten struct{ since time.Time }

func (forgotten) Burst() uint64 { return 0 }
func (f forgotten) Ended() bool { return time.Since(f.since) > time.Minute }

func isForgotten(c access.Command) bool {
	_, is := c.(forgotten)
	return is
}

// Bequeath returns the folders that it has not returned before.
func (s *Shared) Bequeath() (found []Folder) {
	s.folders.mu.Lock()
	defer s.folders.mu.Unlock()
	for table, folders := range s.folders.byTable {
		for prefix, f := range folders {
			if !f.bequeathed && !f.spent() {
				found = append(found, Folder{table, prefix, f.filled})
			}
			f.bequeathed = true
		}
	}
	return found
}

// Inherit takes the folders of the daemon before.
func (s *Shared) Inherit(inherited []Folder) {
	s.folders.mu.Lock()
	defer s.folders.mu.Unlock()
	for _, f := range inherited {
		if folders := s.folders.of(f.Table); folders[f.Prefix] == nil {
			folders[f.Prefix] = &folder{creator: forgotten{time.Now()}, filled: f.Filled}
		}
	}
}
