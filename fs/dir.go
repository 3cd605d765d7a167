package fs

import (
	"sync"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/fs/handover"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

// listing is an open directory. It is read once from the start, so that
// offsets stay put while rm -r removes entries.
type listing struct {
	mu         sync.Mutex
	entries    []vfs.Entry
	bequeathed bool
}

func (*listing) release() {}

func (f *fileSystem) OpenDir(interrupt <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		r.action = access.Read
		if _, _, err := nodeOf(r, in.NodeId); err != nil {
			return err
		}
		out.Fh = f.addHandle(&listing{})
		return nil
	})
}

func (f *fileSystem) ReadDir(interrupt <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		r.action = access.Read
		askOlder(r, handover.Question{Path: r.path}) // which may have opened it just now
		l, err := handleOf[*listing](r, in.Fh)
		if err != nil {
			return err
		}
		dir, err := dirOf(r, in.NodeId, "")
		if err != nil {
			return err
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		if in.Offset == 0 || l.entries == nil {
			if err := l.load(r, dir); err != nil {
				return err
			}
		}
		for _, entry := range l.entries[min(in.Offset, uint64(len(l.entries))):] {
			mode := uint32(syscall.S_IFREG)
			if entry.IsDir {
				mode = syscall.S_IFDIR
			}
			if !out.AddDirEntry(fuse.DirEntry{Name: entry.Name, Mode: mode, Ino: f.inodeOf(join(r.path, entry.Name))}) {
				break
			}
		}
		return nil
	})
}

func (l *listing) load(r *request, dir vfs.Dir) error {
	if err := settle(r, visibleFrom(r.path)); err != nil {
		return err
	}
	r.fs.listers.note(r)
	entries, err := dir.List(r)
	if err == nil {
		l.entries = append([]vfs.Entry{{Name: ".", IsDir: true}, {Name: "..", IsDir: true}}, r.visible(entries)...)
	}
	return err
}

func (f *fileSystem) ReleaseDir(in *fuse.ReleaseIn) { f.Release(nil, in) }

// FsyncDir has nothing to do: a change to a directory is durable when it returns.
func (f *fileSystem) FsyncDir(<-chan struct{}, *fuse.FsyncIn) fuse.Status { return fuse.OK }

// dirAble finds the directory of a request, which must be able to do T.
func dirAble[T any](r *request, id uint64, name, refusal string) (T, error) {
	dir, err := dirOf(r, id, name)
	able, ok := dir.(T)
	if err == nil && !ok {
		err = fault.Denied.Errorf("%s; see _help.txt at the top of the mount", refusal)
	}
	return able, err
}

func (f *fileSystem) Mkdir(interrupt <-chan struct{}, in *fuse.MkdirIn, name string, out *fuse.EntryOut) fuse.Status {
	return f.serve(interrupt, &in.InHeader, func(r *request) error {
		maker, err := dirAble[vfs.DirMaker](r, in.NodeId, name, "a directory cannot be made here")
		if err != nil {
			return err
		}
		defer r.startSending()()
		made, err := maker.Mkdir(r, name)
		if err == nil {
			f.enterDir(r.path, made, out)
		}
		return err
	})
}

func (f *fileSystem) Unlink(interrupt <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	return f.serve(interrupt, in, func(r *request) error {
		remover, err := dirAble[vfs.Remover](r, in.NodeId, name, "this file cannot be removed")
		if r.path != "" && disownDrop(r) {
			return nil
		}
		if err == nil {
			defer r.startSending()()
			err = remover.Unlink(r, name)
		}
		if _, ok := f.ghosts.own(r, r.path); ok && (remover == nil || fault.KindOf(err) == fault.NotFound) {
			err = nil
		}
		return removed(r, err)
	})
}

func (f *fileSystem) Rmdir(interrupt <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	return f.serve(interrupt, in, func(r *request) error {
		remover, err := dirAble[vfs.Remover](r, in.NodeId, name, "this directory cannot be removed")
		if err != nil {
			return err
		}
		if err := quiesce(r, r.path); err != nil {
			return err
		}
		return removed(r, remover.Rmdir(r, name))
	})
}

func removed(r *request, err error) error {
	if err == nil {
		r.fs.mu.Lock()
		defer r.fs.mu.Unlock()
		delete(r.fs.latest, r.path)
		delete(r.fs.ghosts.lingering, r.path)
	}
	return err
}
