package segment

import (
	"sync"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
)

// Suffixes of the files in a table's staging directory.
const (
	spoolSuffix   = ".spool"
	markSuffix    = ".mark"
	scratchSuffix = ".scratch"
)

// Stage holds the files of one load until it commits. It is safe for concurrent
// use, and must be closed.
type Stage struct {
	table *Table
	file  string
	uid   uint32

	mu        sync.Mutex
	spool     *Spool
	badRows   *Spool
	draft     *draft
	lent      *draft   // a transaction has it, so preparing again would load nothing
	committed []*draft // whose marks remain to be removed
}

// NewStage starts the load of a file with this name, sent by this user.
func (t *Table) NewStage(file string, uid uint32) *Stage {
	return &Stage{table: t, file: file, uid: uid}
}

// Spool returns the place for the file's raw bytes, creating it on the first call.
func (s *Stage) Spool() (*Spool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spool == nil {
		spool := &Spool{table: s.table, header: spoolHeader{file: s.file, uid: s.uid}}
		if err := spool.create(); err != nil {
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
	return d.createFile(dataSuffix), nil
}

func (s *Stage) openDraft() (*draft, error) {
	if err := s.table.store.requireWritable(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draft == nil {
		s.draft = &draft{table: s.table, key: s.table.store.newKey()}
	}
	return s.draft, nil
}

// Scratch returns a temporary file that has no name. The caller closes it.
func (s *Stage) Scratch() (disk.File, error) {
	store := s.table.store
	if err := store.requireWritable(); err != nil {
		return nil, err
	}
	return store.unnamed(s.table.stagingPath(store.newKey(), scratchSuffix))
}

// Reset deletes the data files and bad rows, and keeps the spool, so that the load can start again.
func (s *Stage) Reset() {
	s.replaceBadRows(nil)
	s.mu.Lock()
	d := s.draft
	s.draft, s.lent = nil, nil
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
		s.spool.close()
	}
	s.committed = nil
}

// lend hands the data files, if wanted, to a transaction. While it has them,
// neither Reset nor Close can delete them. It also returns the spool's key.
func (s *Stage) lend(wanted bool) (d *draft, spool *key, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if wanted && s.lent != nil {
		return nil, nil, fault.Internal.Errorf("the rows of %s belong to an earlier transaction", s.file)
	}
	if wanted {
		d, s.draft, s.lent = s.draft, nil, s.draft
	}
	if s.spool != nil {
		spool = s.spool.stagedKey()
	}
	return d, spool, nil
}

// draftState is what a transaction did with the data files it borrowed.
type draftState int

const (
	draftOpen      draftState = iota // nothing in the log refers to them
	draftCommitted                   // they belong to the table
	draftInDoubt                     // an abort is not durable, so only recovery may delete them
)

func (s *Stage) giveBack(d *draft, outcome draftState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case outcome == draftOpen && s.lent == d && s.draft == nil:
		s.draft, s.lent = d, nil
	case outcome == draftOpen: // the stage has been reset or closed meanwhile
		d.discard()
	case outcome == draftCommitted && d.sealed:
		d.release()
		s.committed = append(s.committed, d)
	case outcome == draftCommitted:
		d.discard()
	default:
		d.release()
	}
}

func (t *Table) stagingPath(k key, suffix string) string {
	return t.path(stagingDir, k.String()+suffix)
}
