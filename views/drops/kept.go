package drops

import (
	"context"
	"io/fs"
	"sync"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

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
