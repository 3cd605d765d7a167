package index

import (
	"slices"
	"sync"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
)

// Table is the index of one snapshot: for each column that a query has filtered
// on, a tree over the segments' ranges. Below it, each file keeps a tree over its
// blocklets, which later snapshots reuse. It is safe for concurrent use.
type Table struct {
	files    func(segment int) ([]*format.File, error)
	segments int
	kinds    []Kind

	mu    sync.Mutex
	trees map[columnKey]*rangeTree
}

// columnKey includes the type, since bounds are restated when a column widens.
type columnKey struct {
	id  types.ColumnID
	typ types.Type
}

// NewTable returns the index over some segments. It reads nothing until asked.
// More kinds, which need to know the table, are asked after those that every table has.
func NewTable(files func(segment int) ([]*format.File, error), segments int, more ...Kind) *Table {
	return &Table{files: files, segments: segments, kinds: slices.Concat(kinds, more), trees: map[columnKey]*rangeTree{}}
}

// Stats describes a whole column from the footers. Loose is set if they cannot give its true bounds.
func (t *Table) Stats(column types.Column) (format.Stats, error) {
	tree, err := t.tree(column)
	if err != nil {
		return format.Stats{}, err
	}
	stats := tree.total.Stats
	stats.Loose = stats.Loose || tree.total.unordered
	return stats, nil
}

func (t *Table) narrowSegments(leaf *Leaf, kept *Kept) error {
	tree, err := t.tree(leaf.Column)
	if err == nil {
		kept.Units.And(tree.find(leaf.Set))
	}
	return err
}

func (t *Table) tree(column types.Column) (*rangeTree, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := columnKey{column.ID, column.Type}
	if tree := t.trees[key]; tree != nil {
		return tree, nil
	}
	tree, err := newRangeTree(t.segments, func(segment int) (total bounds, err error) {
		files, err := t.files(segment)
		if err != nil {
			return total, err
		}
		for _, file := range files {
			tree, err := fileTree(file, column)
			if err != nil {
				return total, err
			}
			total.merge(&tree.total)
		}
		return total, nil
	})
	if err == nil {
		t.trees[key] = tree
	}
	return tree, err
}

func fileTree(file *format.File, column types.Column) (*rangeTree, error) {
	return format.Derived(file, columnKey{column.ID, column.Type}, func() (*rangeTree, int64, error) {
		tree, err := newRangeTree(file.Blocklets(), func(blocklet int) (bounds, error) {
			info, err := file.Info(blocklet, column.ID)
			return boundsOf(info.Stats, info.Type, column.Type), err
		})
		if err != nil {
			return nil, 0, err
		}
		return tree, tree.size(), nil
	})
}
