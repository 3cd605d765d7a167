package fs

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/fs/writers"
	"example.com/tablefs/views/vfs"
)

const (
	// blockSize is the I/O size advised to programs, many of which follow it.
	blockSize = 128 << 10
	// dropBlockSize is advised for a file being written, where each request has to wait for a core that is loading.
	dropBlockSize = 512 << 10
	// nameBytes is the longest name that every kernel passes on.
	nameBytes = 1024
)

// fileSystem answers the kernel's requests from a tree.
type fileSystem struct {
	fuse.RawFileSystem
	succession
	tree    vfs.Tree
	server  *fuse.Server
	owner   fuse.Owner
	started time.Time
	readers *readerHabits
	options Options
	policy  *writers.Policy
	groups  groupCache
	repeats repeats
	listers listers
	unswept chan struct{}
	// repinning keeps a node from being used while the kernel's idea of it is reset.
	repinning sync.Mutex
	// opening keeps two from starting a file at one node. Nodes share the locks.
	opening [64]sync.Mutex

	// alive ends at shutdown, after which only open files are served, and nothing once
	// closed is set. That takes serving, so it waits for the requests that are running.
	alive      context.Context
	stop       context.CancelFunc
	stopped    atomic.Pointer[time.Time]
	serving    sync.RWMutex
	closed     bool
	background sync.WaitGroup

	// mu guards what follows and the fields of nodes. It is never held across a
	// call that can block.
	mu      sync.Mutex
	lastID  uint64
	nodes   map[uint64]*node
	latest  map[string]*node // by path, the node of the last lookup
	pins    pins
	handles map[uint64]handle
	drops   map[*drop]struct{}
	mtimes  *mtimes
	ghosts  ghosts
}

func newFileSystem(tree vfs.Tree, options Options) *fileSystem {
	f := &fileSystem{
		RawFileSystem: fuse.NewDefaultRawFileSystem(),
		succession:    succession{replaced: make(chan struct{})},
		tree:          tree,
		options:       options,
		policy:        writers.New(options.Processes, time.Now),
		owner:         fuse.Owner{Uid: uint32(os.Geteuid()), Gid: uint32(os.Getegid())},
		started:       time.Now(),
		readers:       newReaderHabits(),
		repeats:       repeats{first: map[readerOfPath]firstSight{}},
		listers:       listers{byDir: map[string]map[writers.ID]*lister{}},
		mtimes:        newMtimes(),
		unswept:       make(chan struct{}, 1),
		nodes:         map[uint64]*node{},
		latest:        map[string]*node{},
		handles:       map[uint64]handle{},
		drops:         map[*drop]struct{}{},
	}
	f.pins, f.ghosts = pins{f, map[*node]time.Time{}}, ghosts{f, map[string][]*ghost{}}
	f.alive, f.stop = context.WithCancel(context.Background())
	root := f.addNode("", directory)
	root.dir, root.inode, root.lookups = tree.Root(), fuse.FUSE_ROOT_ID, 1
	root.attr = root.dir.Attr()
	return f
}

func (f *fileSystem) Init(server *fuse.Server) {
	f.server = server
	f.background.Go(f.sweepUntilStopped)
}

func (f *fileSystem) StatFs(interrupt <-chan struct{}, in *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	return f.serve(interrupt, in, func(*request) error {
		const unit = 4096
		space, err := f.tree.Space()
		*out = fuse.StatfsOut{
			Blocks: space.Total / unit, Bfree: space.Free / unit, Bavail: space.Free / unit,
			Bsize: blockSize, Frsize: unit, NameLen: nameBytes,
		}
		return err
	})
}

// The kernel checks no permission here: it would ask for the size at every open,
// and modes cannot tell one writer's files from another's. Instead, every request
// that names a node passes through permit. Those on an open file do not, so a
// descriptor can be handed to another user as with any file.

func (f *fileSystem) shared() bool { return len(f.options.Grants) > 0 }

func (f *fileSystem) blind(why writers.Blindness) {
	if f.options.Blind != nil && !f.options.ReadOnly {
		f.options.Blind(why)
	}
}

// dropsWhere calls match with f.mu held.
func (f *fileSystem) dropsWhere(match func(*drop) bool) (found []*drop) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for d := range f.drops {
		if match(d) {
			found = append(found, d)
		}
	}
	return found
}
