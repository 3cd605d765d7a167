package secondary

import (
	"sort"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
)

// A Finder returns the index of one kind that a data file has on a column, or nil.
type Finder func(f index.File, column types.Column) (*Index, error)

// Pruning returns the way in which a table's indexes of this kind rule out rows.
// Each index is searched once for each leaf of a query's condition.
func (k Kind) Pruning(find Finder) index.Kind {
	p := pruning{k, find}
	kind := index.Kind{Name: k.String() + " index", Blocklets: p.blocklets, Pages: p.pages}
	if k == BTree {
		kind.Rows = p.rows
	}
	return kind
}

type pruning struct {
	kind Kind
	find Finder
}

type answerKey struct {
	kind Kind
	file *format.File
}

type answer struct {
	rows     []Span
	answered bool
	err      error
}

func (p pruning) ask(f index.File, leaf *index.Leaf) *answer {
	return index.Prepared(leaf, answerKey{p.kind, f.File}, func() *answer {
		var a answer
		switch x, err := p.find(f, leaf.Column); {
		case x == nil || err != nil:
			a.err = err
		case leaf.Pattern != nil:
			a.rows, a.answered, a.err = x.Like(leaf.Column, leaf.Pattern)
		default:
			a.rows, a.answered, a.err = x.InSet(leaf.Column, leaf.Set)
		}
		return &a
	})
}

func (p pruning) blocklets(f index.File, leaf *index.Leaf, kept vector.Mask) error {
	a := p.ask(f, leaf)
	if !a.answered {
		return a.err
	}
	blockletOf := func(row int64) int {
		return sort.Search(f.Blocklets(), func(b int) bool { return f.FirstRow(b) > row }) - 1
	}
	found := make(vector.Mask, len(kept))
	for _, span := range a.rows {
		found.AddRange(blockletOf(span.Start), blockletOf(span.End-1)+1)
	}
	kept.And(found)
	return nil
}

func (p pruning) pages(b index.Blocklet, leaf *index.Leaf, kept vector.Mask) error {
	found, err := p.within(b, leaf, b.File.PageRows())
	if found != nil {
		kept.And(found)
	}
	return err
}

func (p pruning) rows(b index.Blocklet, leaf *index.Leaf, _ vector.Mask) (vector.Mask, error) {
	return p.within(b, leaf, 1)
}

// within cuts a blocklet into units of so many rows, and returns those that can
// match, or nil if the index cannot tell.
func (p pruning) within(b index.Blocklet, leaf *index.Leaf, unitRows int) (vector.Mask, error) {
	a := p.ask(index.File{Segment: b.Segment, Position: b.Position, File: b.File}, leaf)
	if !a.answered {
		return nil, a.err
	}
	first, rows := b.File.FirstRow(b.Number), b.File.BlockletRows(b.Number)
	found := make(vector.Mask, vector.MaskWords(ceilDiv(rows, unitRows)))
	for _, span := range a.rows[sort.Search(len(a.rows), func(i int) bool { return a.rows[i].End > first }):] {
		start, end := int(max(span.Start-first, 0)), int(min(span.End-first, int64(rows)))
		if start >= rows {
			break
		}
		found.AddRange(start/unitRows, ceilDiv(end, unitRows))
	}
	return found, nil
}
