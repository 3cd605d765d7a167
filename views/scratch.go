package views

import (
	"context"
	"regexp"
	"slices"
	"sync"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/table"
)

// scratchName matches what editors put beside schema.sql while they save it:
// names made from its own, sed's temporary file, and vim's test of the directory.
// Any other name is refused, or a file copied here by mistake would seem to have loaded.
var scratchName = regexp.MustCompile(`^(.*schema\.sql.*|sed[[:alnum:]]{6}|4913)$`)

// scratchFiles holds editors' files in memory, until they are removed or the mount ends.
type scratchFiles struct {
	mu    sync.Mutex
	files map[scratchKey]scratchText
}

type scratchKey struct {
	table table.ID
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
		return fault.TooLarge.Errorf("a mount holds at most %d editors' files beside %s; remove some", limits.ScratchFiles, schemaName)
	}
	return nil
}

func (s *scratchFiles) remove(key scratchKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.files, key)
}

func (s *scratchFiles) list(id table.ID) (listing []Entry) {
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

func (d *tableDir) scratchKey(name string) scratchKey { return scratchKey{d.table.ID(), name} }

func (d *tableDir) lookUpScratch(name string) (Node, error) {
	key := d.scratchKey(name)
	text, err := d.root.scratch.get(key)
	if err != nil {
		return nil, err
	}
	return &scratchFile{fixedText(text.content, text.modified), scratchSink{draft{text.content}, &d.root.scratch, key}}, nil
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

func (s *scratchSink) Commit(context.Context) error       { return s.files.put(s.key, s.content) }
func (s *scratchSink) Abort(context.Context, error) error { return nil }

func (d *tableDir) Create(_ context.Context, name string, _ WriteOptions) (Sink, error) {
	if !scratchName.MatchString(name) || name == schemaName {
		return nil, fault.Denied.Errorf("cannot create %q here: to load it, copy it into incoming/", name)
	}
	return &scratchSink{files: &d.root.scratch, key: d.scratchKey(name)}, nil
}

func (d *tableDir) Unlink(ctx context.Context, name string) error {
	if _, fixed := tableEntries.find(name); fixed {
		return d.Rmdir(ctx, name)
	}
	_, err := d.root.scratch.get(d.scratchKey(name))
	d.root.scratch.remove(d.scratchKey(name))
	return err
}

func (d *tableDir) Rmdir(_ context.Context, name string) error {
	return fault.Denied.Errorf("%q is part of the table and cannot be removed", name)
}

// Rename saves a scratch file as schema.sql. An editor that moves schema.sql
// aside as a backup gets a copy, since a table always has a definition.
func (d *tableDir) Rename(ctx context.Context, name string, to Dir, newName string) error {
	if target, ok := to.(*tableDir); !ok || !target.table.Is(d.table) || !scratchName.MatchString(name) || !scratchName.MatchString(newName) {
		return fault.Denied.Errorf("%q cannot be renamed to that; copy it instead", name)
	}
	if name == schemaName {
		now, err := d.table.Snapshot(ctx)
		if err != nil {
			return err
		}
		defer now.Close()
		return d.root.scratch.put(d.scratchKey(newName), definitionOf(d.table, now))
	}
	text, err := d.root.scratch.get(d.scratchKey(name))
	if err == nil {
		err = d.save(ctx, newName, text.content)
	}
	if err == nil {
		d.root.scratch.remove(d.scratchKey(name))
	}
	return err
}

func (d *tableDir) save(ctx context.Context, name string, content []byte) error {
	if name != schemaName {
		return d.root.scratch.put(d.scratchKey(name), content)
	}
	change, err := redefine(ctx, d.table, content)
	if err == nil {
		change.Commit()
	}
	return err
}
