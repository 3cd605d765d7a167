package segment

import (
	"fmt"
	"io"
	"regexp"
	"time"
)

// BadRows describes the rows that a load leaves out and keeps as a rejected file.
type BadRows struct {
	File    string // the name to which the load's number is added
	Cause   string
	Details []string
}

// CreateBadRows starts the stage's file of bad rows. It is kept only together
// with a load that names it in NewLoad.Redirected, and Reset deletes it.
func (s *Stage) CreateBadRows() (io.Writer, error) {
	spool := &Spool{table: s.table, header: spoolHeader{file: s.file, uid: s.uid, badRows: true}}
	if err := spool.create(); err != nil {
		return nil, err
	}
	s.replaceBadRows(spool)
	return io.NewOffsetWriter(spool, 0), nil
}

func (s *Stage) replaceBadRows(next *Spool) {
	s.mu.Lock()
	earlier := s.badRows
	s.badRows = next
	s.mu.Unlock()
	if earlier != nil {
		earlier.close()
	}
}

// gatherBadRows makes a load's bad rows durable, and part of the transaction.
func (p *Prepared) gatherBadRows(load NewLoad) error {
	load.Stage.mu.Lock()
	spool := load.Stage.badRows
	load.Stage.mu.Unlock()
	if spool == nil {
		return fmt.Errorf("the bad rows of %s are no longer staged", load.File)
	}
	_, err := spool.keep(func(k *Kept) (bool, error) {
		bad := load.Redirected
		k.Area, k.File, k.Cause, k.Details, k.Time = AreaRejected, bad.File, bad.Cause, bad.Details, time.Now()
		p.badRows = append(p.badRows, keptBadRows{spool, k, len(p.change.loads) - 1})
		p.change.moves = append(p.change.moves, move{to: k})
		return false, nil
	})
	return err
}

// keptBadRows is a file of bad rows while its transaction is undecided.
type keptBadRows struct {
	spool *Spool
	kept  *Kept
	load  int // its position in the transaction
}

var badRowsMark = regexp.MustCompile(`~bad\d+`)

// name gives the file a name that no other load's has. Loads are compared by
// name, so once mended it is never taken for a resend of other rows.
func (b keptBadRows) name(firstID uint64) {
	b.kept.File = withMark(badRowsMark.ReplaceAllString(b.kept.File, ""), fmt.Sprintf("~bad%d", firstID+uint64(b.load)))
}

// giveBack returns the file to its stage after an abort.
func (b keptBadRows) giveBack() {
	s := b.spool
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.frozen = false; s.closed {
		_ = s.table.remove(s.path()) // recovery deletes what this leaves
	}
}
