package loader

import (
	"context"
	"errors"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
)

// Kind says how a format's files are laid out.
type Kind int

const (
	Unknown   Kind = iota // read as delimited text, if it is read at all
	Delimited             // these two are converted as they arrive
	JSONLines
	Binary // converted once it is whole, and never compressed as a whole
)

var formats = map[string]struct {
	Kind
	open opener
}{
	".csv": {Delimited, openDelimited(0)}, ".txt": {Delimited, openDelimited(0)}, ".dat": {Delimited, openDelimited(0)},
	".tsv": {Delimited, openDelimited('\t')}, ".tab": {Delimited, openDelimited('\t')}, ".psv": {Delimited, openDelimited('|')},
	".jsonl": {JSONLines, openJSONLines}, ".ndjson": {JSONLines, openJSONLines},
	".parquet": {Binary, openParquet}, ".xlsx": {Binary, openWorkbook},
}

// opener reads enough of a file to know its columns. A text format reads from
// l.text; one that needs the whole file calls l.input.whole.
type opener func(ctx context.Context, l *load) (reader, error)

func openerFor(name string) opener {
	extension, _ := splitExtensions(name)
	if format, known := formats[extension]; known {
		return format.open
	}
	return openDelimited(0)
}

// KindOf goes by a file's name.
func KindOf(name string) (kind Kind, compressed bool) {
	extension, codec := splitExtensions(name)
	return formats[extension].Kind, codec != ""
}

// errMoreColumns says that a file has a column that its start did not show. The
// load then starts again with load.thorough set, under which the opener finds them all.
var errMoreColumns = csv.ErrUnnamedColumn

// reader cuts a file into blocks. Its methods are called one at a time.
type reader interface {
	header() header
	// await waits until the next block can be read, and returns about how many
	// bytes it will hold, or 0 if there are no more.
	await(ctx context.Context) (bytes int, err error)
	// next reads a block, and should leave all that it can to the block's own methods,
	// which run in parallel. A *csv.Error comes with the block of the rows before it.
	// The spare block, nil or of any format, is there to be reused.
	next(spare block) (b block, last bool, err error)
	// replay starts on the file again.
	replay() (rereader, error)
	// notes says what was inferred or skipped, once every block has been read.
	notes() []string
}

// rereader reads a block a second time. Extents come in the order of the file.
type rereader func(spare block, at csv.Extent) (block, error)

// header is what a file says of its columns.
type header struct {
	names []string
	named bool  // the names come from the file; otherwise only their number counts
	line  int64 // for messages
	// types is nil, or has the type of each column's pages. A column of kind
	// Null comes as text cells, from which its type is inferred.
	types     []types.Type
	delimiter byte // hints at the decimal mark
	partial   bool // the names are from the start of the file; see errMoreColumns
	literal   bool // see infer.Options.Literal; the blocks are stringMarkers
}

// block is a run of rows, read a page at a time by one goroutine.
type block interface {
	// extent is what the format needs to find the block again. Its Length is about its size in memory.
	extent() csv.Extent
	// rewind goes to before the first page.
	rewind()
	// nextPage moves on to the next maxRows rows and returns their number, which is smaller
	// only at the end. At a bad record it returns the rows before it, and a *csv.Error.
	nextPage(maxRows int) (rows int, err error)
	// column makes dst hold one column of the page, until the next call: values of
	// the header's type, or else text cells.
	column(column int, dst *vector.Vector)
	// line returns the line, or the row's number, of a cell of the page. It may be slow.
	line(row, column int) int64
	// skipped counts the records since rewind that were not rows.
	skipped() csv.Skipped
}

// stringMarker is a block of a format that tells strings from other values.
type stringMarker interface {
	// hasStrings reports whether a column has held a string since rewind.
	hasStrings(column int) bool
}

func hasStrings(b block, column int) bool {
	marker, marks := b.(stringMarker)
	return marks && marker.hasStrings(column)
}

// reuse returns the spare block if it is of the wanted format, or else a new one.
func reuse[B any](spare block) *B {
	if b, ok := any(spare).(*B); ok && b != nil {
		return b
	}
	return new(B)
}

func isMalformed(err error) bool {
	_, is := errors.AsType[*csv.Error](err)
	return is
}

// Head is what the start of a text file says of its columns.
type Head struct {
	Names     []string
	Named     bool // the names come from the file; otherwise only their number counts
	Separator byte // 0 if there is one column
}

// ReadHead reads as much of an uncompressed text file as Load needs to know its columns.
func ReadHead(ctx context.Context, request Request) (_ Head, err error) {
	defer fault.Recover(&err)
	l := &load{Request: request, input: input{ctx: ctx, source: request.Source}}
	l.text = &l.input
	r, err := openerFor(l.Name)(ctx, l)
	if err != nil {
		return Head{}, err
	}
	h := r.header()
	return Head{h.names, h.named, h.delimiter}, nil
}

// Columns returns the column of each field, given the schema that loading the file gave, or nil if they do not match.
func (h Head) Columns(loaded types.Schema) types.Schema {
	columns, _, err := matchColumns(&header{names: h.Names, named: h.Named}, loaded, 0)
	if err != nil {
		return nil
	}
	return columns
}
