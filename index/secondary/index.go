package secondary

import (
	"io"
	"math"
	"sync/atomic"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/wire"
	"example.com/tablefs/sqlfilter/predicate"
)

// Span is the rows of a data file from Start up to End.
type Span struct{ Start, End int64 }

// appendSpan adds rows that start no earlier than those before them.
func appendSpan(spans []Span, start, end int64) []Span {
	if last := len(spans) - 1; last >= 0 && spans[last].End >= start {
		spans[last].End = end
		return spans
	}
	return append(spans, Span{start, end})
}

// Index reads an index of any kind. It is safe for concurrent use.
type Index struct {
	name  string
	in    io.ReaderAt
	size  int64
	file  *format.File
	cache *memory.Cache

	opened atomic.Pointer[descriptor]
}

type descriptor struct {
	structure
	column types.ColumnID
	typ    types.Type
}

// Open prepares to read the index of a data file, and reads nothing yet. Errors
// use the name. With a nil cache, every block that is read stays in memory.
func Open(name string, in io.ReaderAt, size int64, file *format.File, cache *memory.Cache) *Index {
	return &Index{name: name, in: in, size: size, file: file, cache: cache}
}

// InSet lists, in order, rows that include all whose value is in the set. If the
// index does not answer, any row may match.
func (x *Index) InSet(column types.Column, set predicate.Set) (rows []Span, answered bool, err error) {
	if set.Null { // Nulls are not indexed: the statistics count them.
		return nil, false, nil
	}
	s, err := x.structureFor(column)
	if s == nil {
		return nil, false, err
	}
	return s.inSet(set)
}

// Like is InSet for the rows that match a pattern.
func (x *Index) Like(column types.Column, pattern *predicate.Pattern) (rows []Span, answered bool, err error) {
	s, err := x.structureFor(column)
	if s == nil {
		return nil, false, err
	}
	return s.like(pattern)
}

func (x *Index) structureFor(column types.Column) (structure, error) {
	if x.opened.Load() == nil {
		d, err := x.readDescriptor()
		if err != nil {
			return nil, err
		}
		x.opened.CompareAndSwap(nil, d)
	}
	if d := x.opened.Load(); d.column == column.ID && d.typ.StoredAs(column.Type) {
		return d.structure, nil
	}
	return nil, nil
}

func (x *Index) readDescriptor() (*descriptor, error) {
	blocks := newBlockReader(x.name, x.in, x.size, x.cache)
	data, err := blocks.descriptor()
	if err != nil {
		return nil, err
	}
	r := wire.NewReader(data)
	kind := int(r.Byte())
	d := &descriptor{typ: types.ReadType(&r)}
	for _, n := range identity(x.file) {
		if r.Uvarint() != uint64(n) {
			return nil, blocks.damaged("it is not the index of %s", x.file.Name())
		}
	}
	if d.column = types.ColumnID(r.Count(math.MaxUint32)); r.Require(kind < len(kinds)) {
		d.structure = kinds[kind].parse(&r, blocks, x.file)
	}
	if !r.Done() {
		return nil, blocks.damaged("its descriptor is malformed")
	}
	return d, nil
}
