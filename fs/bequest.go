package fs

import (
	"bytes"
	"encoding/gob"
	"log/slog"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/fs/writers"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/views/vfs"
)

// generationShift leaves each daemon of a mount its own ids for nodes and handles.
const generationShift = 44

// bequest is what a daemon that has been replaced tells the next. Its fields follow the rule of package handover.
type bequest struct {
	Nodes    []bequeathedNode
	Ghosts   []bequeathedGhost
	Listings map[uint64][]vfs.Entry
	Tree     []byte
}

type bequeathedNode struct {
	ID, Lookups, Inode uint64
	Kind               nodeKind
	Path               string
	Attr               vfs.Attr
	Size               int64
	User               uint32

	Latest, Unopened, Waits, Faint, Provisional bool
}

type bequeathedGhost struct {
	Node                 bequeathedNode
	Owners               []writers.ID
	Expires              time.Time
	Seen, Undated, Faint bool
}

// inUse reports whether only this daemon can serve the node. It needs f.mu.
func (n *node) inUse() bool {
	return n.kind != directory && (n.file != nil || n.drop != nil || n.visits > 0)
}

// bequeath returns what has not been sent yet of all that is not in use. It keeps
// the nodes, for the requests that it is still serving, but hands on the kernel's count of them.
func (f *fileSystem) bequeath() []byte {
	var b bequest
	if heir, ok := f.tree.(vfs.Heir); ok {
		b.Tree = heir.Bequeath()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, n := range f.nodes {
		if n.lookups > 0 && !n.inUse() && n.id != fuse.FUSE_ROOT_ID {
			b.Nodes = append(b.Nodes, bequeathedNode{
				n.id, n.lookups, n.inode, n.kind, n.path, n.attr, n.size, n.user,
				f.latest[n.path] == n, n.unopened, n.waits, n.faint, n.provisional,
			})
			n.lookups = 0
		}
	}
	for path, ghosts := range f.ghosts.lingering {
		for _, g := range ghosts {
			if !g.bequeathed {
				like := bequeathedNode{Path: path, Inode: g.inode, Attr: g.attr, Size: g.size, Waits: g.waits}
				b.Ghosts, g.bequeathed = append(b.Ghosts, bequeathedGhost{like, g.owners, g.expires, g.seen, g.undated, g.faint}), true
			}
		}
	}
	b.Listings = map[uint64][]vfs.Entry{}
	for id, h := range f.handles {
		if l, ok := h.(*listing); ok && l.mu.TryLock() {
			if !l.bequeathed {
				b.Listings[id], l.bequeathed = l.entries, true
			}
			l.mu.Unlock()
		}
	}
	var encoded bytes.Buffer
	if len(b.Nodes)+len(b.Ghosts)+len(b.Listings)+len(b.Tree) > 0 {
		_ = gob.NewEncoder(&encoded).Encode(b) // which cannot fail for these types
	}
	return encoded.Bytes()
}

func (f *fileSystem) inherit(encoded []byte) {
	var b bequest
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&b); err != nil {
		slog.Warn("cannot read what the daemon before this one has handed over", "error", err)
	}
	if heir, ok := f.tree.(vfs.Heir); ok && len(b.Tree) > 0 {
		heir.Inherit(b.Tree)
	}
	defer f.sweepSoon()
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, old := range b.Nodes {
		if f.nodes[old.ID] == nil {
			f.nodes[old.ID] = &node{
				id: old.ID, kind: old.Kind, path: old.Path, inode: old.Inode, attr: old.Attr, size: old.Size, pin: pin{user: old.User},
				unopened: old.Unopened, waits: old.Waits, faint: old.Faint, provisional: old.Provisional,
			}
		}
		n := f.nodes[old.ID]
		if n.lookups += old.Lookups; old.Latest && f.latest[n.path] == nil {
			f.latest[n.path] = n
		}
	}
	for _, g := range b.Ghosts {
		like := likeness{g.Node.Inode, g.Node.Attr, g.Node.Size, g.Node.Waits}
		f.ghosts.lingering[g.Node.Path] = append(f.ghosts.lingering[g.Node.Path],
			&ghost{likeness: like, owners: g.Owners, expires: g.Expires, seen: g.Seen, undated: g.Undated, faint: g.Faint})
	}
	for id, entries := range b.Listings {
		f.handles[id] = &listing{entries: entries}
		metrics.OpenFiles.Add(1)
	}
}
