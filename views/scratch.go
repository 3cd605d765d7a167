package views

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/table/engine"
)

// scratchFiles holds editors' files in memory, until they are removed or the mount ends.
type scratchFiles struct {
	mu    sync.Mutex
	files map[scratchKey]scratchText
}

type scratchKey struct {
	table engine.ID
	name  string
}

type scratchText struct {
	content  []byte // never changed
	modified time.Time
}

func (s *scratchFiles) get(key scratchKey) (scratchText, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, found := s.files[key]
	if !found {
		return text, notFound(key.name)
	}
	return text, nil
}

// InViews reports whether _views has an editor's file of some name.
func (s *scratchFiles) InViews(name string) bool {
	_, err := s.get(scratchKey{name: name})
	return err == nil
}

func (s *scratchFiles) put(key scratchKey, content []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.requireRoom(key); err != nil {
		return err
	}
	if s.files == nil {
		s.files = map[scratchKey]scratchText{}
	}
	s.files[key] = scratchText{content, time.Now()}
	return nil
}

// requireRoom needs mu.
func (s *scratchFiles) requireRoom(key scratchKey) error {
	if _, replaces := s.files[key]; !replaces && len(s.files) >= limits.ScratchFiles {
		return fault.TooLarge.Errorf("a mount holds at most %d editors' files beside schema.sql and in _views; remove some", limits.ScratchFiles)
	}
	return nil
}

func (s *scratchFiles) remove(key scratchKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.files, key)
}

func (s *scratchFiles) list(id engine.ID) (listing []Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range s.files {
		if key.table == id {
			listing = append(listing, Entry{Name: key.name})
		}
	}
	return listing
}

// scratchFile is one version of an editor's file.
type scratchFile struct {
	*textFile
	sink scratchSink
}

func (f *scratchFile) Attr() Attr { return Attr{Mode: writableFile, ModTime: f.modified} }

func (f *scratchFile) Rewrite(_ context.Context, options WriteOptions) (Sink, error) {
	sink := f.sink
	if sink.content = nil; options.Keep {
		sink.content = slices.Clone(f.sink.content)
	}
	return &sink, nil
}

type scratchSink struct {
	draft
	files *scratchFiles
	key   scratchKey
}

func (s *scratchSink) Prepare(context.Context) error {
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	return s.files.requireRoom(s.key)
}

func (s *scratchSink) Withdraw(context.Context) error     { return nil }
func (s *scratchSink) Commit(context.Context) error       { return s.files.put(s.key, s.content) }
func (s *scratchSink) Abort(context.Context, error) error { return nil }
