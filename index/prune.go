package index

import (
	"slices"
	"sync"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/sqlfilter/predicate"
)

// Pruner applies a table's indexes to one condition. It is safe for concurrent use.
type Pruner struct {
	table *Table
	kinds []Kind
	root  node
}

// node is a leaf, or else the AND or OR of its terms. The zero value keeps everything.
type node struct {
	leaf  *Leaf
	or    bool
	terms []node
}

// Pruner prepares a condition, whose leaves refer to columns by position.
func (t *Table) Pruner(condition predicate.Condition, columns types.Schema) *Pruner {
	root := newNode(condition, columns)
	root.introduce(&t.caching, nil)
	return &Pruner{t, t.kinds, root}
}

// Steps returns a pruner with only the first kind of index, one with the first
// two, and so on. The difference between neighbours is what one kind skips.
func (p *Pruner) Steps() []*Pruner {
	steps := make([]*Pruner, len(p.kinds))
	for i := range steps {
		steps[i] = &Pruner{p.table, p.kinds[:i+1], p.root}
	}
	return steps
}

// Last is the last kind of index that the pruner asks.
func (p *Pruner) Last() Kind { return p.kinds[len(p.kinds)-1] }

func newNode(condition predicate.Condition, columns types.Schema) node {
	switch c := condition.(type) {
	case predicate.Never:
		return node{or: true}
	case predicate.And:
		return node{terms: newNodes(c, columns)}
	case predicate.Or:
		return node{or: true, terms: newNodes(c, columns)}
	case predicate.InSet:
		return newLeaf(columns[c.Column], c.Set, nil)
	case predicate.Like:
		if !c.Negated {
			return newLeaf(columns[c.Column], c.Pattern.Range(), c.Pattern)
		}
	}
	return node{}
}

func newNodes(conditions []predicate.Condition, columns types.Schema) []node {
	nodes := make([]node, len(conditions))
	for i, condition := range conditions {
		nodes[i] = newNode(condition, columns)
	}
	return nodes
}

func newLeaf(column types.Column, set predicate.Set, pattern *predicate.Pattern) node {
	if column.Hidden() {
		return node{}
	}
	return node{leaf: &Leaf{Column: column, Set: set, Pattern: pattern, points: sync.OnceValues(set.Points)}}
}

// introduce tells each leaf what is cached, and of the leaves in the ANDs around it, nearest first.
func (n node) introduce(caching *Caching, around []*Leaf) {
	if n.leaf != nil {
		n.leaf.caching, n.leaf.beside = caching, around
	}
	if !n.or {
		var own []*Leaf
		for _, term := range n.terms {
			if term.leaf != nil {
				own = append(own, term.leaf)
			}
		}
		around = append(own, around...)
	}
	for _, term := range n.terms {
		term.introduce(caching, around)
	}
}

// narrow removes from kept what the condition rules out, given a way to do that for a leaf.
func (n node) narrow(kept *Kept, byLeaf func(*Leaf, *Kept) error) error {
	if n.leaf != nil {
		return byLeaf(n.leaf, kept)
	}
	if !n.or {
		for _, term := range n.terms {
			if err := term.narrow(kept, byLeaf); err != nil || kept.Units.Empty() {
				return err
			}
		}
		return nil
	}
	union := Kept{Units: make(vector.Mask, len(kept.Units)), unitRows: kept.unitRows, rows: kept.rows}
	for _, term := range n.terms {
		one := *kept
		one.Units, one.Rows = slices.Clone(kept.Units), slices.Clone(kept.Rows)
		if err := term.narrow(&one, byLeaf); err != nil {
			return err
		}
		union.add(&one)
	}
	*kept = union
	return nil
}

// Blocklets lists, in the table's order, the blocklets that can hold matching
// rows, and says which segments it looked into.
func (p *Pruner) Blocklets() (found []Blocklet, segments vector.Mask, err error) {
	kept := Kept{Units: all(p.table.segments)}
	if err := p.root.narrow(&kept, p.table.narrowSegments); err != nil {
		return nil, nil, err
	}
	for _, segment := range kept.Units.Rows(nil) {
		files, err := p.table.files(int(segment))
		if err != nil {
			return nil, nil, err
		}
		for position, file := range files {
			numbers, err := p.blockletsOf(File{int(segment), position, file})
			if err != nil {
				return nil, nil, err
			}
			for _, number := range numbers.Rows(nil) {
				found = append(found, Blocklet{int(segment), position, file, int(number)})
			}
		}
	}
	return found, kept.Units, nil
}

func (p *Pruner) blockletsOf(f File) (vector.Mask, error) {
	kept := Kept{Units: all(f.Blocklets())}
	// Wherever the keys come in an AND, they go first, and so spare the other terms most blocklets.
	if p.root.leaf == nil && len(p.kinds) > byArrangement {
		if err := p.narrowFile(f, p.kinds[:byArrangement], &kept); err != nil {
			return nil, err
		}
	}
	err := p.narrowFile(f, p.kinds, &kept)
	return kept.Units, err
}

func (p *Pruner) narrowFile(f File, kinds []Kind, kept *Kept) error {
	return p.root.narrow(kept, func(leaf *Leaf, kept *Kept) error {
		for _, kind := range kinds {
			if kind.Blocklets != nil && kind.serves(leaf) && !kept.Units.Empty() {
				if err := kind.Blocklets(f, leaf, kept.Units); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Within returns the pages of a blocklet, and perhaps the rows, that can match.
func (p *Pruner) Within(b Blocklet) (Kept, error) {
	kept := Kept{Units: all(b.File.Pages(b.Number)), unitRows: b.File.PageRows(), rows: b.File.BlockletRows(b.Number)}
	err := p.root.narrow(&kept, func(leaf *Leaf, kept *Kept) error {
		for _, kind := range p.kinds {
			if err := kind.within(b, leaf, kept); err != nil {
				return err
			}
		}
		return nil
	})
	return kept, err
}

func (k *Kind) within(b Blocklet, leaf *Leaf, kept *Kept) error {
	if !k.serves(leaf) {
		return nil
	}
	if k.Pages != nil && !kept.Units.Empty() {
		if err := k.Pages(b, leaf, kept.Units); err != nil {
			return err
		}
	}
	if k.Rows == nil || kept.Units.Empty() {
		return nil
	}
	rows, err := k.Rows(b, leaf, kept.Units)
	if err == nil && rows != nil {
		kept.keepRows(rows)
	}
	return err
}
