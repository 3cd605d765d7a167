package staging

import (
	"sync"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/spool"
)

// Stage holds the files of one load until it commits. It is safe for concurrent
// use, and must be closed.
type Stage struct {
	dir  *dirs.Table
	file string
	uid  uint32

	mu        sync.Mutex
	spool     *spool.File
	badRows   *spool.File
	draft     *Draft
	taken     *Draft   // a transaction has it, so preparing again would load nothing
	committed []*Draft // whose markers remain to be removed
}

// New starts the load of a file with this name, sent by this user. It writes nothing yet.
func New(dir *dirs.Table, file string, uid uint32) *Stage {
	return &Stage{dir: dir, file: file, uid: uid}
}

// Spool returns the place for the file's raw bytes, creating it on the first call.
func (s *Stage) Spool() (*spool.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spool == nil {
		spool, err := spool.Create(s.dir, spool.Header{File: s.file, UID: s.uid})
		if err != nil {
			return nil, err
		}
		s.spool = spool
	}
	return s.spool, nil
}

// CreateFile starts a data file. Rows keep the order in which their files were created.
func (s *Stage) CreateFile() (*DataFile, error) {
	d, err := s.openDraft()
	if err != nil {
		return nil, err
	}
	return d.createFile(dirs.DataSuffix), nil
}

func (s *Stage) openDraft() (*Draft, error) {
	if err := s.dir.RequireWritable(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draft == nil {
		s.draft = &Draft{dir: s.dir, key: s.dir.NewKey()}
	}
	return s.draft, nil
}

// Scratch returns a temporary file that has no name. The caller closes it.
func (s *Stage) Scratch() (disk.File, error) { return s.dir.Scratch() }

// Reset deletes the data files and bad rows, and keeps the spool, so that the load can start again.
func (s *Stage) Reset() {
	s.replaceBadRows(nil)
	s.mu.Lock()
	d := s.draft
	s.draft, s.taken = nil, nil
	s.mu.Unlock()
	if d != nil {
		d.discard()
	}
}

// Close deletes whatever was neither committed nor kept. Freeing a large spool is
// slow, so a caller in a hurry does it in the background.
func (s *Stage) Close() {
	s.Reset()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.committed {
		d.unmark()
	}
	if s.spool != nil {
		s.spool.Close()
	}
	s.committed = nil
}

// Take hands the data files, if wanted, to a table's transaction. While it has them,
// neither Reset nor Close can delete them. It also returns the spool's key.
func (s *Stage) Take(to *dirs.Table, wanted bool) (d *Draft, spool *manifest.Key, err error) {
	if to != s.dir {
		return nil, nil, fault.Internal.Errorf("%s was staged for another table", s.file)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if wanted && s.taken != nil {
		return nil, nil, fault.Internal.Errorf("the rows of %s belong to an earlier transaction", s.file)
	}
	if wanted {
		d, s.draft, s.taken = s.draft, nil, s.draft
	}
	if s.spool != nil {
		spool = s.spool.StagedKey()
	}
	return d, spool, nil
}

// DraftState is what a transaction did with the data files it took.
type DraftState int

const (
	DraftOpen      DraftState = iota // nothing in the log refers to them
	DraftCommitted                   // they belong to the table
	DraftInDoubt                     // an abort is not durable, so only recovery may delete them
)

func (s *Stage) Return(d *Draft, outcome DraftState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case outcome == DraftOpen && s.taken == d && s.draft == nil:
		s.draft, s.taken = d, nil
	case outcome == DraftOpen: // the stage has been reset or closed meanwhile
		d.discard()
	case outcome == DraftCommitted && d.sealed:
		d.release()
		s.committed = append(s.committed, d)
	case outcome == DraftCommitted:
		d.discard()
	default:
		d.release()
	}
}
