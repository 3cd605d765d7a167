package simdisk

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
)

// sectorSize is the unit that is written whole or not at all.
const sectorSize = 512

// ErrKilled is what a process gets from every operation once it is dead.
var ErrKilled = errors.New("simulated crash")

// ErrStopped, from a Fault, stops the process before the step, as SIGSTOP would.
var ErrStopped = errors.New("simulated stop")

// Disk is a file system that several simulated processes share.
type Disk struct {
	mu      sync.Mutex
	changed *sync.Cond // a lock is free, or a process may run again
	root    *inode
}

type inode struct {
	entries, syncedEntries map[string]*inode // nil in a file
	data, synced           []byte
	dirty                  map[int]bool // sectors that the next sync writes
	renamed                bool

	lock   *file
	claims map[*file][]int64
}

func newFile(data []byte) *inode {
	return &inode{data: data, synced: slices.Clone(data), dirty: map[int]bool{}, claims: map[*file][]int64{}}
}

func newDir() *inode {
	return &inode{entries: map[string]*inode{}, syncedEntries: map[string]*inode{}, claims: map[*file][]int64{}}
}

// New returns an empty disk.
func New() *Disk { return withRoot(newDir()) }

func withRoot(root *inode) *Disk {
	d := &Disk{root: root}
	d.changed = sync.NewCond(&d.mu)
	return d
}

// AfterPowerCut returns a copy of the disk as a power cut might leave it. Each
// unsynced sector, file size and directory entry survives with the given chance.
func (d *Disk) AfterPowerCut(seed uint64, chance float64) *Disk {
	random := rand.New(rand.NewPCG(seed, 0))
	d.mu.Lock()
	defer d.mu.Unlock()
	cut := powerCut{func() bool { return random.Float64() < chance }, map[*inode]bool{}}
	return withRoot(cut.survivor(d.root))
}

type powerCut struct {
	survives func() bool
	renames  map[*inode]bool // one toss decides both names of a renamed file
}

func (c powerCut) entrySurvives(n *inode) bool {
	if n == nil || !n.renamed {
		return c.survives()
	}
	if _, tossed := c.renames[n]; !tossed {
		c.renames[n] = c.survives()
	}
	return c.renames[n]
}

// Clone returns a copy of the disk with everything written back.
func (d *Disk) Clone() *Disk { return d.AfterPowerCut(0, 1) }

func (c powerCut) survivor(n *inode) *inode {
	if n.entries == nil {
		size := len(n.synced)
		if c.survives() {
			size = len(n.data)
		}
		return newFile(n.writtenBack(size, c.survives))
	}
	dir := newDir()
	names := slices.AppendSeq(slices.Collect(maps.Keys(n.entries)), maps.Keys(n.syncedEntries))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		child := n.syncedEntries[name]
		if c.entrySurvives(cmp.Or(n.entries[name], child)) {
			child = n.entries[name]
		}
		if child != nil {
			dir.entries[name] = c.survivor(child)
		}
	}
	dir.syncedEntries = maps.Clone(dir.entries)
	return dir
}

// writtenBack returns the synced bytes overlaid with the chosen dirty sectors.
func (n *inode) writtenBack(size int, chosen func() bool) []byte {
	data := resized(slices.Clone(n.synced), size)
	for _, sector := range slices.Sorted(maps.Keys(n.dirty)) {
		start, end := sector*sectorSize, min((sector+1)*sectorSize, size, len(n.data))
		if start < end && chosen() {
			copy(data[start:end], n.data[start:end])
		}
	}
	return data
}

func (n *inode) touch(start, end int) {
	for sector := start / sectorSize; sector*sectorSize < end; sector++ {
		n.dirty[sector] = true
	}
}

func (n *inode) resize(size int) {
	n.touch(len(n.data), size)
	n.data = resized(n.data, size)
}

func resized(data []byte, size int) []byte {
	return append(data, make([]byte, max(size-len(data), 0))...)[:size]
}

// Files returns a copy of every file, by path.
func (d *Disk) Files() map[string][]byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	files := map[string][]byte{}
	var collect func(path string, n *inode)
	collect = func(path string, n *inode) {
		if n.entries == nil {
			files[path] = slices.Clone(n.data)
		}
		for name, child := range n.entries {
			collect(filepath.Join(path, name), child)
		}
	}
	collect("/", d.root)
	return files
}
