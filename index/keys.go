package index

import (
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/predicate"
)

// mostKeys bounds the combinations of values that are looked up one by one.
const mostKeys = 1024

type key = []types.Value

// keySpan is the keys whose leading columns lie from low to high.
type keySpan struct {
	columns   []format.KeyColumn
	low, high key
	open      bool // high itself is left out
}

func (s *keySpan) startsAfter(k key) bool { return format.CompareKeys(s.columns, k, s.low) < 0 }

func (s *keySpan) endsBefore(k key) bool {
	order := format.CompareKeys(s.columns, k, s.high)
	return order > 0 || order == 0 && s.open
}

// keySpans returns the stretches of a file's sort order that hold a leaf's matches,
// or nil unless the leaf is on a sort column and those before it are fixed.
func keySpans(f *format.File, leaf *Leaf) []keySpan {
	columns := f.Arrangement().SortColumns
	at := slices.IndexFunc(columns, func(c format.KeyColumn) bool { return c.ID == leaf.Column.ID })
	if at < 0 || !columns[at].Type.StoredAs(leaf.Column.Type) {
		return nil
	}
	type spansIn struct{ *format.File }
	return Prepared(leaf, spansIn{f}, func() (spans []keySpan) {
		prefixes, ranges := fixedKeys(columns[:at], leaf), slices.Clip(leaf.Set.Ranges)
		if leaf.Set.Null {
			ranges = append(ranges, predicate.Range{Low: types.NullValue, High: types.NullValue})
		}
		if len(prefixes)*len(ranges) > mostKeys {
			return nil
		}
		for _, prefix := range prefixes {
			for _, r := range ranges {
				spans = append(spans, keySpan{columns[:at+1], extend(prefix, r.Low), extend(prefix, r.High), r.Open})
			}
		}
		return spans
	})
}

// fixedKeys lists the values that some columns can have together where a leaf
// matters. It returns nil if they are not few.
func fixedKeys(columns []format.KeyColumn, leaf *Leaf) []key {
	keys := []key{nil}
	for _, column := range columns {
		fixing := leaf.Beside(column.ID)
		if fixing == nil || !column.Type.StoredAs(fixing.Column.Type) {
			return nil
		}
		values, few := fixing.Points()
		if fixing.Set.Null {
			values = extend(values, types.NullValue)
		}
		if !few || len(keys)*len(values) > mostKeys {
			return nil
		}
		var longer []key
		for _, prefix := range keys {
			for _, value := range values {
				longer = append(longer, extend(prefix, value))
			}
		}
		keys = longer
	}
	return keys
}

func extend(prefix key, last types.Value) key { return append(slices.Clip(prefix), last) }

// keyReader fetches keys from a file. After an error it returns nil keys, which ends any search soon.
type keyReader struct {
	file    *format.File
	columns []format.KeyColumn
	err     error

	value   vector.Vector
	scratch format.Scratch
}

func (r *keyReader) start(blocklet int) key {
	if p := r.placement(blocklet); !p.Cut {
		return p.Start
	}
	return r.row(blocklet, 0)
}

func (r *keyReader) end(blocklet int) key {
	if p := r.placement(blocklet); !p.Cut {
		return p.End
	}
	return r.row(blocklet, r.file.BlockletRows(blocklet)-1)
}

func (r *keyReader) placement(blocklet int) (p format.Placement) {
	if r.err == nil {
		p, r.err = r.file.Placement(blocklet)
	}
	return p
}

func (r *keyReader) row(blocklet, row int) key {
	k := make(key, len(r.columns))
	for i := 0; i < len(k) && r.err == nil; i++ {
		k[i], r.err = r.cell(blocklet, row, r.columns[i].ID)
	}
	if r.err != nil {
		return nil
	}
	return k
}

func (r *keyReader) cell(blocklet, row int, id types.ColumnID) (types.Value, error) {
	chunk, err := r.file.Chunk(blocklet, id)
	if err != nil {
		return types.Value{}, err
	}
	number := row / r.file.PageRows()
	if stats := chunk.PageStats(number); !stats.HasValues() {
		return types.NullValue, nil
	} else if stats.Nulls == 0 && !stats.Loose && stats.Min == stats.Max {
		return stats.Min, nil
	}
	page, err := chunk.Page(number, nil, &r.scratch)
	if err != nil {
		return types.Value{}, err
	}
	page.Read(&r.value, []uint32{uint32(row % r.file.PageRows())}, &r.scratch)
	return r.value.Value(0), nil
}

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
