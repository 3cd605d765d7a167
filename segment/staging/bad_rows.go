package staging

import (
	"fmt"
	"io"
	"regexp"
	"time"

	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/spool"
)

// BadRows describes the rows that a load leaves out and keeps as a rejected file.
type BadRows struct {
	File    string // the name to which the load's number is added
	Cause   string
	Details []string
}

// CreateBadRows starts the stage's file of bad rows. It is kept only together
// with a load that asks for it, and Reset deletes it.
func (s *Stage) CreateBadRows() (io.Writer, error) {
	spool, err := spool.Create(s.dir, spool.Header{File: s.file, UID: s.uid, BadRows: true})
	if err != nil {
		return nil, err
	}
	s.replaceBadRows(spool)
	return io.NewOffsetWriter(spool, 0), nil
}

// Rest lets go of the descriptor of the bad rows, once all are written.
func (s *Stage) Rest() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.badRows == nil {
		return nil
	}
	return s.badRows.Rest()
}

func (s *Stage) replaceBadRows(next *spool.File) {
	s.mu.Lock()
	earlier := s.badRows
	s.badRows = next
	s.mu.Unlock()
	if earlier != nil {
		earlier.Close()
	}
}

// KeptBadRows is a file of bad rows while its transaction is undecided.
type KeptBadRows struct {
	Spool *spool.File
	Kept  *manifest.Kept
}

// KeepBadRows makes the bad rows durable, for a transaction to add to the rejected files.
func (s *Stage) KeepBadRows(bad *BadRows) (kept KeptBadRows, err error) {
	s.mu.Lock()
	kept.Spool = s.badRows
	s.mu.Unlock()
	if kept.Spool == nil {
		return kept, fmt.Errorf("the bad rows of %s are no longer staged", s.file)
	}
	_, err = kept.Spool.Keep(func(k *manifest.Kept) (bool, error) {
		k.Area, k.File, k.Cause, k.Details, k.Time = manifest.AreaRejected, bad.File, bad.Cause, bad.Details, time.Now()
		kept.Kept = k
		return false, nil
	})
	return kept, err
}

var badRowsSuffix = regexp.MustCompile(`~bad\d+`)

// Name gives the file a name that no other load's has. Loads are compared by
// name, so once mended it is never taken for a resend of other rows.
func (b KeptBadRows) Name(load uint64) {
	b.Kept.File = manifest.WithSuffix(badRowsSuffix.ReplaceAllString(b.Kept.File, ""), fmt.Sprintf("~bad%d", load))
}
