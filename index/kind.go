package index

import (
	"sync"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/predicate"
)

// Kind is one way to rule out rows. It is asked about one leaf of a condition at
// a time, from many goroutines, and does nothing where it cannot tell. Any of its
// functions may be nil. Positions are within one data file.
type Kind struct {
	// Name heads the kind's line in a query's explanation.
	Name string
	// Blocklets removes from kept the blocklets in which no row matches.
	Blocklets func(f File, leaf *Leaf, kept vector.Mask) error
	// Pages removes from kept the pages of a blocklet in which no row matches.
	Pages func(b Blocklet, leaf *Leaf, kept vector.Mask) error
	// Rows returns a new mask over the blocklet's rows that has every matching row
	// of the given pages, or nil if it cannot tell.
	Rows func(b Blocklet, leaf *Leaf, pages vector.Mask) (vector.Mask, error)

	// knowsParts is set if the kind follows Column.Path. The others are never asked about part of a nested column.
	knowsParts bool
}

func (k *Kind) serves(leaf *Leaf) bool { return k.knowsParts || leaf.Column.Path == "" }

// kinds are those that every table has, cheapest first.
var kinds = []Kind{
	{Name: minMax.Name}, // stands for the choice of segments, which comes before any file is asked
	hashBuckets,
	primaryBlocklets,
	minMax,
	pageStatistics,
	primaryPages,
}

// byArrangement is how many of kinds need only a file's arrangement.
const byArrangement = 3

// File names one data file of a table.
type File struct {
	Segment  int // among the snapshot's segments
	Position int // among the segment's files
	*format.File
}

// Blocklet names one blocklet of a table.
type Blocklet struct {
	Segment, Position int
	File              *format.File
	Number            int
}

// Leaf is a condition on one column.
type Leaf struct {
	// Column has its present type. A file may store it in a narrower one, or not at all.
	Column types.Column
	// Set has every value that matches, and for a pattern it may have more.
	Set predicate.Set
	// Pattern is set for a LIKE that is not negated.
	Pattern *predicate.Pattern

	caching  *Caching
	beside   []*Leaf
	points   func() ([]types.Value, bool)
	prepared sync.Map
}

// Points is Set.Points, worked out once. Null is never listed, so see Set.Null too.
func (l *Leaf) Points() ([]types.Value, bool) { return l.points() }

// Beside returns a leaf on a column that must hold wherever this one matters, or
// nil. It lets an index over several columns see both halves of an AND.
func (l *Leaf) Beside(id types.ColumnID) *Leaf {
	if l.Column.ID == id && l.Column.Path == "" {
		return l
	}
	for _, other := range l.beside {
		if other.Column.ID == id && other.Column.Path == "" {
			return other
		}
	}
	return nil
}

// Prepared returns what build works out from a leaf, such as the hashes of its
// values, and keeps it for the rest of the query. Each type of key must go with one type of result.
func Prepared[K comparable, T any](l *Leaf, key K, build func() T) T {
	found, ok := l.prepared.Load(key)
	if !ok {
		found, _ = l.prepared.LoadOrStore(key, build())
	}
	return found.(T)
}
