package index

import (
	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/predicate"
)

// minMax skips blocklets by the bounds in a file's footer.
var minMax = Kind{Name: "min/max index", knowsParts: true, Blocklets: func(f File, leaf *Leaf, kept vector.Mask) error {
	// A tree takes every blocklet's entry to build, which does not pay for a few of them.
	const share = 8
	if n := kept.Count(); leaf.Column.Path == "" && leaf.caching.blockletsOf(leaf.Column) && n > 1 && n > f.Blocklets()/share {
		tree, err := fileTree(f.File, leaf.Column)
		if err == nil {
			kept.And(tree.find(leaf.Set))
		}
		return err
	}
	return keepMatching(kept, &leaf.Set, func(blocklet int) (bounds, error) { return blockletBounds(f.File, blocklet, leaf.Column) })
}}

// keepMatching does without a tree what rangeTree.find does.
func keepMatching(kept vector.Mask, set *predicate.Set, boundsAt func(position int) (bounds, error)) error {
	for _, position := range kept.Rows(nil) {
		b, err := boundsAt(int(position))
		if err != nil {
			return err
		}
		if !b.mayMatch(set) {
			kept.Remove(int(position))
		}
	}
	return nil
}

// pageStatistics skips pages by the bounds in a chunk's directory.
var pageStatistics = Kind{Name: "page statistics", knowsParts: true, Pages: func(b Blocklet, leaf *Leaf, kept vector.Mask) error {
	chunk, err := b.File.ChunkOf(b.Number, leaf.Column)
	if err != nil {
		return err
	}
	for page := range b.File.Pages(b.Number) {
		if kept.Has(page) && !mayMatchAs(leaf, chunk.PageStats(page), chunk.Type) {
			kept.Remove(page)
		}
	}
	return nil
}}

// mayMatchAs is MayMatch for statistics in the type that a chunk was stored as.
func mayMatchAs(leaf *Leaf, s *format.Stats, stored types.Type) bool {
	if stored.StoredAs(leaf.Column.Type) {
		return MayMatch(&leaf.Set, s)
	}
	widened := boundsOf(*s, stored, leaf.Column.Type)
	return widened.mayMatch(&leaf.Set)
}

// MayMatch reports whether any row that the statistics describe can be in the set.
func MayMatch(set *predicate.Set, s *format.Stats) bool {
	return set.Null && s.Nulls > 0 || s.HasValues() && set.Overlaps(s.Min, s.Max)
}

// MustMatch reports whether every row that the statistics describe is in the set.
func MustMatch(set *predicate.Set, s *format.Stats) bool {
	return (set.Null || s.Nulls == 0) && (!s.HasValues() || set.Covers(s.Min, s.Max))
}
