package segment

import (
	"errors"
	"io"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/index/secondary"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/internal/segfile"
	"example.com/tablefs/segment/manifest"
)

// secondaryKinds prunes by the side files of some segments.
func secondaryKinds(t *Table, segments []*manifest.Segment) (kinds []index.Kind) {
	for _, kind := range []secondary.Kind{secondary.Bloom, secondary.BTree, secondary.NGram} {
		pruning := kind.Pruning(func(f index.File, column types.Column) (*secondary.Index, error) {
			return openIndex(t, segments[f.Segment], f, column, kind)
		})
		kinds = append(kinds, outlastingDrops(pruning))
	}
	return kinds
}

// outlastingDrops makes an index whose file is cleaned up under a query rule out nothing.
func outlastingDrops(kind index.Kind) index.Kind {
	unlessDetached := func(err error) error {
		if errors.Is(err, ErrDetached) {
			return nil
		}
		return err
	}
	lasting := kind
	lasting.Blocklets = func(f index.File, leaf *index.Leaf, kept vector.Mask) error {
		return unlessDetached(kind.Blocklets(f, leaf, kept))
	}
	lasting.Pages = func(b index.Blocklet, leaf *index.Leaf, kept vector.Mask) error {
		return unlessDetached(kind.Pages(b, leaf, kept))
	}
	if kind.Rows != nil {
		lasting.Rows = func(b index.Blocklet, leaf *index.Leaf, pages vector.Mask) (vector.Mask, error) {
			rows, err := kind.Rows(b, leaf, pages)
			return rows, unlessDetached(err)
		}
	}
	return lasting
}

// openIndex returns nil if a data file has no such index.
func openIndex(t *Table, s *manifest.Segment, f index.File, column types.Column, kind secondary.Kind) (*secondary.Index, error) {
	stored := s.IndexSide(kind, column)
	if stored == nil {
		return nil, nil
	}
	opened, err := format.Derived(f.File, stored, func() (*secondary.Index, int64, error) {
		const overhead = 1 << 10 // its blocks are charged as they are read
		side, err := segfile.OpenSide(t.Dir, s, stored)
		if err != nil {
			return nil, 0, ExcuseLoss(t, s, stored, err)
		}
		part := side.Part(f.Position)
		if part == nil {
			return nil, 0, errNoPart
		}
		return secondary.Open(side.Path, sideReader{part, t, s, stored}, part.Size(), f.File, t.Dir.Budget.Cache()), overhead, nil
	})
	if err == errNoPart {
		return nil, nil
	}
	return opened, err
}

var errNoPart = errors.New("the side file has nothing for the data file")

// ErrDetached means that a side file was dropped and cleaned up after the reader took its snapshot.
var ErrDetached = fault.Busy.Errorf("an index was dropped while the query ran; try again")

// ExcuseLoss turns the damage of a side file into ErrDetached if a clean-up was right to delete it.
func ExcuseLoss(t *Table, s *manifest.Segment, f *manifest.SideFile, err error) error {
	if !errors.Is(err, fault.Damaged) {
		return err
	}
	st, failure := t.Log.Refresh()
	if failure != nil {
		return err
	}
	if live := st.Segment(s.ID); live != nil {
		if now := manifest.FindSide(live.Sides, f.Name); now != nil && now.Key == f.Key {
			return err
		}
	}
	return ErrDetached
}

type sideReader struct {
	part    io.ReaderAt
	table   *Table
	segment *manifest.Segment
	file    *manifest.SideFile
}

func (r sideReader) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := r.part.ReadAt(buf, offset)
	return n, ExcuseLoss(r.table, r.segment, r.file, err)
}
