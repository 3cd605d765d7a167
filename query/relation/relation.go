// Package relation is what a query can read: anything with columns and rows.
//
// A [Relation] need only pass its rows on. One that stores them in data files can also be
// [Paged], and then a query prunes those, and filters their pages without decoding them.
//
//	plan.Scan -> Relation
//	               Empty         columns alone, to check a query against
//	               Paged
//	                 scan.Table  a snapshot of a table
//	                 scan.Files  data files that belong to no table
package relation

import (
	"context"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/sqlfilter/textorder"
)

// Relation is rows that never change. It is safe for concurrent use.
type Relation interface {
	// Schema lists the columns that * stands for, and those that only their names reach.
	Schema() (shown, hidden types.Schema)
	// TimeZone names the zone in which its times are read, or is empty.
	TimeZone() string
	// Rows counts the rows. Unless the relation is Paged it only steers the planner, and may be a guess.
	Rows() int64
	Identity() Identity
	// Scan passes some columns of every row to emit, in order. A batch is valid only during that call.
	Scan(ctx context.Context, columns types.Schema, emit func(*vector.Batch) error) error
}

// Identity is equal for two relations, in any process, only if they have the same columns and rows.
// The zero Identity says nothing.
type Identity struct {
	Source              string
	Version             uint64
	Definition, Content string
}

// Same reports whether two relations are known to have the same columns and rows.
func Same(a, b Relation) bool {
	id := a.Identity()
	return id != Identity{} && id == b.Identity()
}

// Paged is a Relation whose rows lie in segments of data files.
type Paged interface {
	Relation
	// Index leads to the files, and prunes them.
	Index() *index.Table
	// Indexed reports whether the user has given a column an index.
	Indexed(types.ColumnID) bool
	Segment(i int) Segment
	// MayHide is false if every stored row shows. Otherwise the files' statistics only bound the rows.
	MayHide() bool
	// Hidden returns the rows of a file that do not show, or nil.
	Hidden(index.File) (*index.Hidden, error)
	// Sample returns some values of a text column, which say whether its order could mislead.
	Sample(types.Column) (*textorder.Sample, error)
}

// Segment is what a segment's files do not say of themselves.
type Segment struct {
	Load int64  // the value of _load, unless the files store that
	File string // likewise of _file
	Rows int64  // stored, whether or not they show
}

// Sampler returns the source of a relation's samples.
func Sampler(r Relation) func(types.Column) (*textorder.Sample, error) {
	if paged, ok := r.(Paged); ok {
		return paged.Sample
	}
	return NoSample
}

// NoSample is the Sample of a relation that offers none.
func NoSample(column types.Column) (*textorder.Sample, error) {
	return &textorder.Sample{Name: column.Name, OnceTyped: column.WasTyped}, nil
}

// Empty has columns and no rows. It serves to check a query against a table as it was or would be.
type Empty struct {
	Shown, Hidden types.Schema
	Zone          string
	ID            Identity
}

func (e *Empty) Schema() (shown, hidden types.Schema) { return e.Shown, e.Hidden }

func (e *Empty) TimeZone() string { return e.Zone }

func (e *Empty) Rows() int64 { return 0 }

func (e *Empty) Identity() Identity { return e.ID }

func (e *Empty) Scan(context.Context, types.Schema, func(*vector.Batch) error) error { return nil }
