package index

import (
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
)

// hashBuckets keeps the buckets that a filter's values hash to, if it fixes every bucket column.
var hashBuckets = Kind{Name: "buckets", Blocklets: func(f File, leaf *Leaf, kept vector.Mask) error {
	buckets := f.Arrangement().Buckets
	if !slices.ContainsFunc(buckets.Columns, func(c format.KeyColumn) bool { return c.ID == leaf.Column.ID }) {
		return nil
	}
	wanted := map[int]bool{}
	for _, values := range fixedKeys(buckets.Columns, leaf) {
		wanted[buckets.Of(values...)] = true
	}
	if len(wanted) == 0 {
		return nil
	}
	found := none(f.Blocklets())
	for start, end := range f.Runs {
		if start, end = trim(kept, start, end); start < end {
			placement, err := f.Placement(start)
			if err != nil {
				return err
			}
			if wanted[placement.Bucket] {
				found.AddRange(start, end)
			}
		}
	}
	kept.And(found)
	return nil
}}
