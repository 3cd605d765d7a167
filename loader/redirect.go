package loader

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize/english"
)

// maxCauses bounds the bad rows that are explained one by one.
const maxCauses = 100

// Redirected describes the bad rows that were written to Request.CreateBadRows.
type Redirected struct {
	Name   string // for their file; its extension gives their format
	Rows   int64
	Causes []string // for the first rows, each with its line in the source
}

// errEnough ends a reading that has found all that it wanted.
var errEnough = errors.New("no more bad records are wanted")

// accountForFaults counts the bad records, notes them, and writes out those that are set aside.
func (l *load) accountForFaults(ctx context.Context, result *Result) error {
	var all faults
	for _, b := range l.blocklets {
		all.dropped, all.forced = all.dropped+b.faults.dropped, all.forced+b.faults.forced
	}
	if result.BadRows = all.total(); result.BadRows == 0 {
		return nil
	}
	var first error
	err := l.eachFault(ctx, func(s *sievedBlock, bad badRecord) error {
		first = s.explain(bad)
		return errEnough
	})
	if !errors.Is(err, errEnough) {
		return err
	}
	if result.Rows == all.forced {
		return fmt.Errorf("%w; every row is bad, so bad_records does not apply", first)
	}
	var notes []string
	if all.forced > 0 {
		notes = append(notes, "loaded nulls for the bad cells of "+english.Plural(int(all.forced), "row", ""))
	}
	switch dropped := english.Plural(int(all.dropped), "bad row", ""); {
	case all.dropped == 0:
	case l.Options.BadRecords == Ignore:
		notes = append(notes, "ignored "+dropped)
	default:
		notes = append(notes, "redirected "+dropped+" to rejected/")
		if result.Redirected, err = l.redirect(ctx); err != nil {
			return err
		}
	}
	result.Notes = slices.Concat(notes, []string{fmt.Sprintf("the first bad row is at %v", first)}, result.Notes)
	return nil
}

// eachFault finds the bad records again, in order, so that none has to be remembered.
func (l *load) eachFault(ctx context.Context, visit func(*sievedBlock, badRecord) error) error {
	return runPass(ctx, l.Budget, &faultPass{load: l, visit: visit,
		todo: slices.DeleteFunc(slices.Clone(l.blocklets), func(b blocklet) bool { return b.faults.total() == 0 })})
}

// faultPass reads the blocks that have bad records.
type faultPass struct {
	*load
	visit  func(*sievedBlock, badRecord) error
	todo   []blocklet
	replay rereader
}

func (p *faultPass) await(context.Context) (_ int64, err error) {
	if len(p.todo) == 0 {
		return 0, nil
	}
	if p.replay == nil {
		p.replay, err = p.reader.replay()
	}
	return jobBytes(p.todo[0].Length, len(p.columns)), err
}

func (p *faultPass) read(j *job) (err error) {
	j.blocklet, p.todo = p.todo[0], p.todo[1:]
	j.block, err = p.replay(j.block, j.Extent)
	return err
}

func (p *faultPass) convert(*job) error { return nil }

func (p *faultPass) write(j *job) error {
	s := j.block.(*sievedBlock)
	s.report = func(bad badRecord) error { return p.visit(s, bad) }
	s.rewind()
	for pageRows := p.Options.Format.RowsPerPage(); ; {
		if rows, err := s.nextPage(pageRows); rows < pageRows || err != nil {
			return err
		}
	}
}

// redirect writes the rows that were left out as a file that can be mended and loaded.
func (l *load) redirect(ctx context.Context) (*Redirected, error) {
	file, err := l.CreateBadRows()
	if err != nil {
		return nil, err
	}
	out := bufio.NewWriterSize(file, 256<<10)
	copier, name, err := l.newCopier(out)
	if err != nil {
		return nil, err
	}
	r := &Redirected{Name: name}
	err = l.eachFault(ctx, func(s *sievedBlock, bad badRecord) error {
		if !bad.dropped {
			return nil
		}
		if r.Rows++; r.Rows <= maxCauses {
			r.Causes = append(r.Causes, s.explain(bad).Error())
		}
		return copier.copy(s, bad)
	})
	if err == nil {
		err = copier.finish()
	}
	if err != nil {
		return nil, err
	}
	return r, out.Flush()
}

// rowCopier writes bad rows after whatever must precede them.
type rowCopier interface {
	copy(*sievedBlock, badRecord) error
	finish() error
}

// excerpter is a reader whose rows can be copied as the file has them.
type excerpter interface {
	excerpt(l *load, to io.Writer) (rowCopier, error)
}

func (l *load) newCopier(to io.Writer) (_ rowCopier, name string, err error) {
	if text, is := l.reader.(sievedReader).reader.(excerpter); is {
		copier, err := text.excerpt(l, to)
		_, codec := splitExtensions(l.Name)
		return copier, l.Name[:len(l.Name)-len(codec)], err
	}
	copier, err := newCellCopier(l, to)
	return copier, l.Name + ".csv", err
}
