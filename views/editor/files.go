package editor

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

// Files holds editors' files in memory, until they are removed or the mount ends.
type Files struct {
	mu    sync.Mutex
	files map[fileKey]fileText
}

type fileKey struct {
	table engine.ID
	name  string
}

type fileText struct {
	content    []byte // never changed
	modified   time.Time
	bequeathed bool
}

func (s *Files) get(key fileKey) (fileText, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, found := s.files[key]
	if !found {
		return text, vfs.NotFound(key.name)
	}
	return text, nil
}

// InViews reports whether _views has an editor's file of some name.
func (s *Files) InViews(name string) bool {
	_, err := s.get(fileKey{name: name})
	return err == nil
}

func (s *Files) put(key fileKey, content []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.requireRoom(key); err != nil {
		return err
	}
	if s.files == nil {
		s.files = map[fileKey]fileText{}
	}
	s.files[key] = fileText{content: content, modified: time.Now()}
	return nil
}

// requireRoom needs mu.
func (s *Files) requireRoom(key fileKey) error {
	if _, replaces := s.files[key]; !replaces && len(s.files) >= limits.EditorFiles {
		return fault.TooLarge.Errorf("a mount holds at most %d editors' files beside schema.sql and in _views; remove some", limits.EditorFiles)
	}
	return nil
}

func (s *Files) remove(key fileKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.files, key)
}

func (s *Files) list(id engine.ID) (listing []vfs.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range s.files {
		if key.table == id {
			listing = append(listing, vfs.Entry{Name: key.name})
		}
	}
	return listing
}

// file is one version of an editor's file.
type file struct {
	*vfs.Text
	sink fileSink
}

func (f *file) Attr() vfs.Attr { return vfs.Attr{Mode: vfs.WritableFile, ModTime: f.Modified} }

func (f *file) Rewrite(_ context.Context, options vfs.WriteOptions) (vfs.Sink, error) {
	sink := f.sink
	if sink.Content = nil; options.Keep {
		sink.Content = slices.Clone(f.sink.Content)
	}
	return &sink, nil
}

type fileSink struct {
	Draft
	files *Files
	key   fileKey
}

func (s *fileSink) Prepare(context.Context) error {
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	return s.files.requireRoom(s.key)
}

func (s *fileSink) Withdraw(context.Context) error { return nil }

func (s *fileSink) Commit(context.Context) error { return s.files.put(s.key, s.Content) }

func (s *fileSink) Abort(context.Context, error) error { return nil }

// Draft is the part of a Sink that holds the text of a statement in memory.
type Draft struct{ Content []byte }

func (d *Draft) WriteAt(ctx context.Context, p []byte, off int64) error {
	if err := d.Truncate(ctx, max(int64(len(d.Content)), min(off, limits.StatementBytes)+int64(len(p)))); err != nil || len(p) == 0 {
		return err
	}
	copy(d.Content[off:], p)
	return nil
}

func (d *Draft) ReadAt(_ context.Context, p []byte, off int64) (int, error) {
	return bytes.NewReader(d.Content).ReadAt(p, off)
}

func (d *Draft) Truncate(_ context.Context, size int64) error {
	if size > limits.StatementBytes {
		return fault.TooLarge.Errorf("a file that holds a statement has at most %d bytes", limits.StatementBytes)
	}
	kept := min(size, int64(len(d.Content)))
	d.Content = append(d.Content[:kept], make([]byte, size-kept)...)
	return nil
}

// Saved is a file on its way to the next daemon.
type Saved struct {
	Table   engine.ID
	Name    string
	Content []byte
}

// Bequeath returns the files that it has not returned before.
func (s *Files) Bequeath() (saved []Saved) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, text := range s.files {
		if !text.bequeathed {
			saved, text.bequeathed = append(saved, Saved{key.table, key.name, text.content}), true
			s.files[key] = text
		}
	}
	return saved
}

// Inherit takes the files of the daemon before.
func (s *Files) Inherit(saved []Saved) {
	for _, f := range saved {
		_ = s.put(fileKey{f.Table, f.Name}, f.Content) // both have the same limit
	}
}
