package drops

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

// rejectedDir holds each refused or interrupted file beside its reason.
type rejectedDir struct {
	table   *engine.Table
	orphans *orphanedReasons
}

func (d *rejectedDir) Attr() vfs.Attr {
	return vfs.Attr{Mode: vfs.WritableDir, ModTime: d.table.Created(), Stable: true}
}

func (d *rejectedDir) find(name string) (engine.Kept, error) {
	return d.table.Files().Find(engine.AreaRejected, name)
}

func (d *rejectedDir) Lookup(ctx context.Context, name string) (vfs.Node, error) {
	kept, err := d.find(name)
	if err == nil {
		return newKeptFile(d.table, kept, vfs.WritableFile), nil
	}
	subject, isReason := strings.CutSuffix(name, engine.ErrorSuffix)
	if !isReason || !errors.Is(err, fault.NotFound) {
		return nil, err
	}
	if kept, err = d.find(subject); err != nil {
		var orphaned bool
		if kept, orphaned = d.orphans.find(ctx, d.table, subject); !orphaned {
			return nil, err
		}
	}
	var reason []byte
	for _, line := range append([]string{kept.Cause}, kept.Details...) {
		reason = append(append(reason, fault.OneLine(line)...), '\n')
	}
	return vfs.FixedText(reason, kept.Time), nil
}

func (d *rejectedDir) List(context.Context) ([]vfs.Entry, error) {
	rejected, err := d.table.Files().List(engine.AreaRejected)
	var listing []vfs.Entry
	for _, kept := range rejected {
		listing = append(listing, vfs.Entry{Name: kept.Name}, vfs.Entry{Name: kept.Name + engine.ErrorSuffix})
	}
	return listing, err
}

func (d *rejectedDir) Unlink(ctx context.Context, name string) error {
	kept, err := d.find(name)
	if errors.Is(err, fault.NotFound) && strings.HasSuffix(name, engine.ErrorSuffix) {
		// A reason goes with its file. Saying yes lets `rm rejected/*` succeed.
		return nil
	}
	if err != nil {
		return err
	}
	d.orphans.add(ctx, d.table, kept)
	return d.table.Files().Remove(ctx, kept)
}

func (d *rejectedDir) Rmdir(_ context.Context, name string) error { return vfs.NotFound(name) }

func (d *rejectedDir) Rename(ctx context.Context, name string, to vfs.Dir, newName string) error {
	kept, err := d.find(name)
	if err != nil {
		return err
	}
	return moveKept(ctx, d.table, kept, to, newName)
}

// maxOrphans bounds the removed files whose reasons are remembered.
const maxOrphans = 1024

// orphanedReasons lets a process that removed a file still find its reason,
// which `rm rejected/*` has already listed and will remove next.
type orphanedReasons struct {
	mu     sync.Mutex
	recent []orphan
}

type orphan struct {
	table    *engine.Table
	uid, pid uint32 // of the remover
	kept     engine.Kept
}

func (o *orphanedReasons) add(ctx context.Context, t *engine.Table, kept engine.Kept) {
	remover, _ := access.CallerOf(ctx)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.recent = append(o.recent[max(0, len(o.recent)+1-maxOrphans):], orphan{t, remover.UID, remover.PID, kept})
}

func (o *orphanedReasons) find(ctx context.Context, t *engine.Table, name string) (engine.Kept, bool) {
	caller, _ := access.CallerOf(ctx)
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, removed := range slices.Backward(o.recent) {
		if removed.uid == caller.UID && removed.pid == caller.PID && removed.kept.Name == name && removed.table.Is(t) {
			return removed.kept, true
		}
	}
	return engine.Kept{}, false
}

func (d *rejectedDir) Displaced(path string) bool { return !d.table.IsNamed(vfs.TopOf(path)) }

// keptFile is a waiting or rejected file, bytes as received.
type keptFile struct {
	kept engine.Kept
	mode fs.FileMode
	// open is put off to the first read, because most lookups are for a stat.
	open func() (*engine.KeptFile, error)

	content *engine.KeptFile
}

func newKeptFile(t *engine.Table, kept engine.Kept, mode fs.FileMode) *keptFile {
	f := &keptFile{kept: kept, mode: mode}
	f.open = sync.OnceValues(func() (_ *engine.KeptFile, err error) {
		f.content, err = t.Files().Open(kept)
		return f.content, err
	})
	return f
}

func (f *keptFile) Attr() vfs.Attr { return vfs.Attr{Mode: f.mode, ModTime: f.kept.Time} }

func (f *keptFile) KnownSize() (int64, bool) { return f.kept.Size, true }

func (f *keptFile) Size(context.Context) (int64, error) { return f.kept.Size, nil }

func (f *keptFile) Check(context.Context) error {
	_, err := f.open()
	return err
}

func (f *keptFile) ReadAt(_ context.Context, p []byte, off int64) (int, error) {
	content, err := f.open()
	if err != nil {
		return 0, err
	}
	return content.ReadAt(p, off)
}

func (f *keptFile) Close() error {
	if f.content == nil {
		return nil
	}
	return f.content.Close()
}
