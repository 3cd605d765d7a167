package segment

import (
	"errors"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/index/secondary"
)

// secondaryKinds prunes by the side files of some segments.
func secondaryKinds(segments []*Segment) (kinds []index.Kind) {
	for _, kind := range []secondary.Kind{secondary.Bloom, secondary.BTree, secondary.NGram} {
		pruning := kind.Pruning(func(f index.File, column types.Column) (*secondary.Index, error) {
			return segments[f.Segment].secondaryIndex(f, column, kind)
		})
		kinds = append(kinds, outlastingDrops(pruning))
	}
	return kinds
}

// outlastingDrops makes an index whose file is cleaned up under a query rule out nothing.
func outlastingDrops(kind index.Kind) index.Kind {
	unlessDetached := func(err error) error {
		if errors.Is(err, errDetached) {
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

// secondaryIndex returns nil if a data file has no such index.
func (s *Segment) secondaryIndex(f index.File, column types.Column, kind secondary.Kind) (*secondary.Index, error) {
	if len(s.sides) == 0 {
		return nil, nil
	}
	stored := findSide(s.sides, sideName(kind.String(), column))
	if stored == nil && kind == secondary.Bloom {
		stored = findSide(s.sides, automaticName(column))
	}
	if stored == nil {
		return nil, nil
	}
	side, err := s.Side(stored.name)
	if err != nil {
		return nil, err
	}
	part := side.Part(f.Position)
	if part == nil {
		return nil, nil
	}
	return format.Derived(f.File, stored, func() (*secondary.Index, int64, error) {
		const overhead = 1 << 10 // its blocks are charged as they are read
		return secondary.Open(side.path, part, part.Size(), f.File, s.table.store.budget.Cache()), overhead, nil
	})
}
