package index

import (
	"slices"
	"sync"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/memory"
)

// Table is the index of one snapshot: for each column that a query has filtered
// on, a tree over the segments' ranges. Below it, each file keeps a tree over its
// blocklets, which later snapshots reuse. It is safe for concurrent use.
type Table struct {
	files        func(segment int) ([]*format.File, error)
	segments     int
	kinds        []Kind
	caching      Caching
	dictionaries *dictionaries // nil if no column is included

	mu    sync.Mutex
	trees map[columnKey]*memory.Slot[rangeTree]
}

// columnKey includes the type, since bounds are restated when a column widens.
type columnKey struct {
	id  types.ColumnID
	typ types.Type
}

// NewTable returns the index over some segments. It reads nothing until asked.
// More kinds, which need to know the table, are asked after those that every table has.
func NewTable(files func(segment int) ([]*format.File, error), segments int, more ...Kind) *Table {
	return &Table{files: files, segments: segments, kinds: slices.Concat(kinds, more), trees: map[columnKey]*memory.Slot[rangeTree]{}}
}

// WithCaching sets what a new table keeps, and returns it.
func (t *Table) WithCaching(c Caching) *Table {
	t.caching = c
	return t
}

// Stats describes a whole column from the footers. Loose is set if they cannot give its true bounds.
func (t *Table) Stats(column types.Column) (format.Stats, error) {
	var total bounds
	for segment := range t.segments {
		b, err := t.segmentBounds(segment, column)
		if err != nil {
			return format.Stats{}, err
		}
		total.merge(&b)
	}
	total.Loose = total.Loose || total.unordered
	return total.Stats, nil
}

func (t *Table) narrowSegments(leaf *Leaf, kept *Kept) error {
	if leaf.Column.Path != "" {
		return nil // A footer's totals describe only whole columns.
	}
	if t.caching.segmentsOf(leaf.Column) {
		tree, err := t.tree(leaf.Column)
		if err == nil {
			kept.Units.And(tree.find(leaf.Set))
		}
		return err
	}
	return keepMatching(kept.Units, &leaf.Set, func(segment int) (bounds, error) { return t.segmentBounds(segment, leaf.Column) })
}

func (t *Table) tree(column types.Column) (*rangeTree, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := keyOf(column)
	if t.trees[key] == nil {
		t.trees[key] = new(memory.Slot[rangeTree])
	}
	if tree := t.trees[key].Get(); tree != nil {
		return tree, nil
	}
	tree, err := newRangeTree(t.segments, func(segment int) (bounds, error) { return t.segmentBounds(segment, column) })
	if err != nil {
		return nil, err
	}
	return t.trees[key].Put(t.caching.cache, tree, tree.size()), nil
}

func (t *Table) segmentBounds(segment int, column types.Column) (total bounds, err error) {
	files, err := t.files(segment)
	if err != nil {
		return total, err
	}
	for _, file := range files {
		totals, err := file.TotalsOf(column)
		if err != nil {
			return total, err
		}
		for _, info := range totals {
			b := boundsOf(info.Stats, info.Type, column.Type)
			total.merge(&b)
		}
	}
	return total, nil
}

func keyOf(column types.Column) columnKey { return columnKey{column.ID, column.Type} }

func blockletBounds(file *format.File, blocklet int, column types.Column) (bounds, error) {
	info, err := file.InfoOf(blocklet, column)
	return boundsOf(info.Stats, info.Type, column.Type), err
}

func fileTree(file *format.File, column types.Column) (*rangeTree, error) {
	return format.Derived(file, keyOf(column), func() (*rangeTree, int64, error) {
		tree, err := newRangeTree(file.Blocklets(), func(blocklet int) (bounds, error) { return blockletBounds(file, blocklet, column) })
		if err != nil {
			return nil, 0, err
		}
		return tree, tree.size(), nil
	})
}

// Segments is how many there are.
func (t *Table) Segments() int { return t.segments }

// Files returns the data files of a segment, in row order.
func (t *Table) Files(segment int) ([]*format.File, error) { return t.files(segment) }

// The properties that steer the cache, and the levels that it can have.
const (
	ColumnsProperty = "column_meta_cache"
	LevelProperty   = "cache_level"

	BlockLevel    = "block"
	BlockletLevel = "blocklet"
)

// Caching says which bounds are kept as trees. The rest are gone through one by
// one, which skips the same rows. The zero value keeps every tree for good.
type Caching struct {
	cache      *memory.Cache
	columns    types.NameList // all if nil
	onlyBlocks bool
}

// NewCaching obeys a table's properties, within the bounds of a cache.
func NewCaching(cache *memory.Cache, properties map[string]string) Caching {
	return Caching{cache, types.ParseNameList(properties[ColumnsProperty]), properties[LevelProperty] == BlockLevel}
}

func (c *Caching) segmentsOf(column types.Column) bool {
	return c.columns == nil || c.columns.Has(column.Name)
}

func (c *Caching) blockletsOf(column types.Column) bool { return !c.onlyBlocks && c.segmentsOf(column) }
