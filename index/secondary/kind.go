package secondary

import (
	"context"
	"io"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/wire"
	"example.com/tablefs/sqlfilter/predicate"
)

// Kind is a kind of index. The numbers are stored on disk.
type Kind uint8

// The kinds of index.
const (
	Bloom Kind = iota // for = and IN
	BTree             // for equality and ranges
	NGram             // for LIKE and ILIKE
)

var kinds = [...]struct {
	name string
	// build writes the body and returns the fields that parse reads.
	build func(ctx context.Context, out *blockWriter, s *source) ([]byte, error)
	parse func(r *wire.Reader, in *blockReader, file *format.File) structure
}{
	Bloom: {"bloom", buildBloom, parseBloom},
	BTree: {"btree", buildTree, parseTree},
	NGram: {"ngram", buildNGram, parseNGram},
}

// A structure answers the questions that its kind of index is for.
type structure interface {
	inSet(set predicate.Set) (rows []Span, answered bool, err error)
	like(pattern *predicate.Pattern) (rows []Span, answered bool, err error)
}

// ParseKind is the inverse of Kind.String.
func ParseKind(name string) (Kind, bool) {
	for kind := range kinds {
		if kinds[kind].name == name {
			return Kind(kind), true
		}
	}
	return 0, false
}

func (k Kind) String() string { return kinds[k].name }

// Supports reports whether a column of the type can have this kind of index.
func (k Kind) Supports(t types.Type) bool {
	return !t.IsNested() && (k != NGram || t.IsString() || t.Kind == types.Null)
}

// Job describes an index to build.
type Job struct {
	Kind   Kind
	File   *format.File
	Column types.Column
	// Memory is how many bytes the caller has reserved for the build; 0 for 64 MiB.
	Memory int64
	// Scratch creates a temporary file, for a B-tree whose entries do not fit in that memory.
	Scratch scratch.Create
	// BitsPerValue sizes a bloom index. The default of 16 lets about one page in
	// a thousand through in vain, and 10 about one in a hundred.
	BitsPerValue int
}

// Build writes an index. It uses every core, so it must not be called from a
// task of package work.
func Build(ctx context.Context, out io.Writer, job Job) (err error) {
	defer fault.Recover(&err)
	if !job.Kind.Supports(job.Column.Type) {
		return fault.Invalid.Errorf("column %q is %s and cannot have an index using %s: ngram is for text, and bloom and btree for any type but ARRAY, STRUCT and MAP", job.Column.Name, job.Column.Type, job.Kind)
	}
	blocks := newBlockWriter(out)
	fields, err := kinds[job.Kind].build(ctx, blocks, newSource(job))
	if err != nil {
		return err
	}
	descriptor := job.Column.Type.AppendTo([]byte{byte(job.Kind)})
	for _, n := range identity(job.File) {
		descriptor = wire.AppendCount(descriptor, n)
	}
	return blocks.finish(append(wire.AppendCount(descriptor, int(job.Column.ID)), fields...))
}

// identity is what ties an index to the rows and pages of its data file.
func identity(f *format.File) [3]int { return [3]int{int(f.Rows()), f.Blocklets(), f.PageRows()} }
