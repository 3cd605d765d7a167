package format

import (
	"io"
	"iter"
	"slices"

	"example.com/tablefs/format/record"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
)

// The kinds of error, for errors.Is. They are the same values as those of package table.
var (
	ErrInvalid  error = fault.Invalid  // a Go type, a schema or a column's name
	ErrBadData  error = fault.BadData  // a value that the other side cannot hold exactly
	ErrTooLarge error = fault.TooLarge // past a limit
	ErrDamaged  error = fault.Damaged  // not a data file, or not as it was written
)

// WriteRows writes a whole data file. The schema gives each column's Name and Type, and perhaps
// NotNull; if it is nil, the fields of the struct T do. After an error, out holds no valid file.
func WriteRows[T any](out io.Writer, schema types.Schema, rows iter.Seq[T]) (err error) {
	if schema == nil {
		if schema, err = record.SchemaOf[T](); err != nil {
			return err
		}
	}
	if schema, err = numbered(schema); err != nil {
		return err
	}
	encoder, err := record.NewEncoder[T](schema)
	if err != nil {
		return err
	}
	w := pageWriter{Writer: NewWriter(out, Options{}), schema: encoder.Schema()}
	if len(w.schema) < len(schema) {
		missing := slices.IndexFunc(schema, func(c types.Column) bool { return w.schema.Find(c.ID) < 0 })
		return fault.Invalid.Errorf("no field gives the column %q its values; add one, or leave the column out", schema[missing].Name)
	}
	w.encoders = make([]ChunkEncoder, len(schema))
	infallible := func(yield func(T, error) bool) { rows(func(row T) bool { return yield(row, nil) }) }
	if err := encoder.Encode(infallible, PageRows, w.add); err != nil {
		return err
	}
	if err := w.endBlocklet(); err != nil {
		return err
	}
	_, err = w.Close(w.schema)
	return err
}

// numbered checks a caller's columns and gives them ids.
func numbered(given types.Schema) (types.Schema, error) {
	if len(given) == 0 || len(given) > limits.Columns {
		return nil, fault.Invalid.Errorf("a file has 1 to %d columns, not %d", limits.Columns, len(given))
	}
	schema, seen := make(types.Schema, len(given)), map[string]bool{}
	for i, c := range given {
		switch {
		case c.Name == "" || seen[c.Name]:
			return nil, fault.Invalid.Errorf("column %d is named %q; give each a name of its own", i+1, c.Name)
		case !c.Type.Valid():
			return nil, fault.Invalid.Errorf("the column %q cannot have the type %s", c.Name, c.Type)
		}
		schema[i], seen[c.Name] = types.Column{ID: types.ColumnID(i + 1), Name: c.Name, Type: c.Type, NotNull: c.NotNull}, true
	}
	return schema, nil
}

// pageWriter gathers pages into blocklets.
type pageWriter struct {
	*Writer
	schema      types.Schema
	encoders    []ChunkEncoder
	rows, bytes int // of the unfinished blocklet
}

func (w *pageWriter) add(page *vector.Batch) error {
	const blockletBytes = 8 << 20
	for i, column := range w.schema {
		if w.rows == 0 {
			w.encoders[i].Reset(column.ID, column.Type, w.options)
		}
		w.encoders[i].AppendPage(page.Columns[i])
		w.bytes += page.Columns[i].Size()
	}
	if w.rows += page.Rows; page.Rows < PageRows || w.bytes >= blockletBytes {
		return w.endBlocklet()
	}
	return nil
}

func (w *pageWriter) endBlocklet() error {
	if w.rows == 0 {
		return nil
	}
	rows, chunks := w.rows, make([]Chunk, len(w.encoders))
	for i := range chunks {
		chunks[i] = w.encoders[i].Finish()
	}
	w.rows, w.bytes = 0, 0
	return w.WriteBlocklet(rows, chunks)
}

// OpenReader opens a data file of the given size, such as an *os.File, and reads only its footer.
// Errors use the name. The caller closes in when it is done with the File.
func OpenReader(name string, in io.ReaderAt, size int64) (*File, error) {
	const budget = 64 << 20
	footer, err := ReadFooter(name, in, size)
	if err != nil {
		return nil, err
	}
	return Open(name, in, footer, memory.NewBudget(budget).Cache())
}

// ReadRows yields the rows of a file in order, reading only the columns that T has fields for.
// An error is the last thing yielded.
func ReadRows[T any](f *File) iter.Seq2[T, error] {
	schema, err := f.Schema()
	if err == nil {
		schema, err = record.Wanted[T](schema)
	}
	if err != nil {
		return failing[T](err)
	}
	return record.Decode[T](schema, f.batches(schema))
}

// Batches yields the named columns, or all if none is named, a page at a time. A batch must
// not be changed, and is valid until the next. An error is the last thing yielded.
func (f *File) Batches(columns ...string) iter.Seq2[*vector.Batch, error] {
	schema, err := f.Schema()
	if err != nil {
		return failing[*vector.Batch](err)
	}
	if len(columns) == 0 {
		return f.batches(schema)
	}
	picked, names := make(types.Schema, len(columns)), schema.Names()
	for i, name := range columns {
		at := slices.Index(names, name)
		if at < 0 {
			return failing[*vector.Batch](fault.Invalid.Errorf("%s has no column %q; its Schema lists them", f.name, name))
		}
		picked[i] = schema[at]
	}
	return f.batches(picked)
}

func failing[T any](err error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) { yield(*new(T), err) }
}

func (f *File) batches(schema types.Schema) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		readers, batch := make([]columnReader, len(schema)), vector.Batch{Columns: make([]*vector.Vector, len(schema))}
		for blocklet := range f.Blocklets() {
			for page, rows := range f.pageLens(blocklet) {
				for i, column := range schema {
					var err error
					if batch.Columns[i], err = readers[i].read(f, column, blocklet, page); err != nil {
						yield(nil, err)
						return
					}
				}
				if batch.Rows = rows; !yield(&batch, nil) {
					return
				}
			}
		}
	}
}

// columnReader reads the pages of one column in order.
type columnReader struct {
	chunk         *ChunkReader
	upcoming      vector.Mask
	scratch       Scratch
	stored, typed vector.Vector
}

func (r *columnReader) read(f *File, column types.Column, blocklet, page int) (_ *vector.Vector, err error) {
	defer fault.Recover(&err)
	if page == 0 {
		if r.chunk, err = f.Chunk(blocklet, column.ID); err != nil {
			return nil, err
		}
		r.upcoming = vector.Zeroed(r.upcoming, vector.MaskWords(f.Pages(blocklet)))
		r.upcoming.AddRange(0, f.Pages(blocklet))
	}
	if !r.chunk.HasValues() {
		r.typed.Fill(column.Type, types.NullValue, f.PageLen(blocklet, page))
		return &r.typed, nil
	}
	p, err := r.chunk.Page(page, r.upcoming, &r.scratch)
	if err != nil {
		return nil, err
	}
	if p.Read(&r.stored, nil, &r.scratch); r.stored.Type == column.Type {
		return &r.stored, nil
	}
	return &r.typed, r.typed.Cast(&r.stored, column.Type) // a load widened the column after this chunk
}
