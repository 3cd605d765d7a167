package format

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/wire"
)

// File reads a data file. It is safe for concurrent use.
type File struct {
	name  string
	in    io.ReaderAt
	cache *memory.Cache

	footer    []byte
	dataEnd   int64
	pageRows  int
	schema    []byte
	firstRows []int64 // of each blocklet, then the number of rows
	ids       []types.ColumnID
	columns   []column
	derived   sync.Map

	arrangement Arrangement
	placements  entryList
	runs        []int
}

// column is parsed on demand.
type column struct {
	entryList
	totals []byte

	once   sync.Once
	chunks []memory.Slot[chunkSlots]
}

// chunkSlots are themselves cached, since a wide file has millions.
type chunkSlots [leafBlocklets]memory.Slot[ChunkReader]

// ReadFooter fetches the footer of a file of the given size.
func ReadFooter(name string, in io.ReaderAt, size int64) ([]byte, error) {
	f := &File{name: name, in: in}
	var trailer [trailerSize]byte
	if size < int64(headerSize+trailerSize) {
		return nil, f.damaged("it is too short to be a tablefs data file")
	}
	if err := f.read(trailer[:], size-int64(trailerSize)); err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(trailer[:]))
	if string(trailer[4:]) != magic || length > size-int64(headerSize+trailerSize) {
		return nil, f.damaged("it does not end as a tablefs data file does")
	}
	footer := make([]byte, length)
	return footer, f.read(footer, size-int64(trailerSize)-length)
}

// Open prepares to read the file that a footer describes, and reads nothing yet.
// Errors use the name. With a nil cache, every page that is read stays in memory.
func Open(name string, in io.ReaderAt, footer []byte, cache *memory.Cache) (*File, error) {
	f := &File{name: name, in: in, cache: cache, footer: footer}
	end := len(footer) - 4
	if end < 0 || checksum(footer[:end]) != binary.LittleEndian.Uint32(footer[end:]) {
		return nil, f.damaged("its footer fails its checksum")
	}
	r := wire.NewReader(footer[:end])
	if version := r.Uvarint(); version > Version {
		return nil, fault.Damaged.Errorf("%s has format version %d and this tablefs reads up to %d; upgrade tablefs", name, version, Version)
	}
	f.dataEnd, f.pageRows, f.schema = int64(r.Count(math.MaxInt64/2)), r.Count(maxPageRows), r.Sized()
	f.firstRows = make([]int64, r.Count(r.Len())+1)
	for b := range f.Blocklets() {
		rows := r.Count(MaxBlockletRows)
		r.Require(rows > 0 && f.pageRows > 0)
		f.firstRows[b+1] = f.firstRows[b] + int64(rows)
	}
	f.columns = make([]column, r.Count(r.Len()/2))
	f.ids = make([]types.ColumnID, len(f.columns))
	for i := range f.columns {
		f.ids[i] = types.ColumnID(r.Count(math.MaxUint32))
		f.columns[i].totals = r.Sized()
		f.columns[i].parse(&r, f)
		r.Require(i == 0 || f.ids[i] > f.ids[i-1])
	}
	f.parseArrangement(&r)
	if !r.Done() {
		return nil, f.damaged("its footer is malformed")
	}
	return f, nil
}

// Name is the name that the file was opened under.
func (f *File) Name() string { return f.name }

// Size is the file's length in bytes.
func (f *File) Size() int64 { return f.dataEnd + int64(len(f.footer)+trailerSize) }

// Rows is the number of rows in the file.
func (f *File) Rows() int64 { return f.firstRows[f.Blocklets()] }

// Blocklets is the number of blocklets.
func (f *File) Blocklets() int { return len(f.firstRows) - 1 }

// FirstRow is the ordinal, within the file, of a blocklet's first row.
func (f *File) FirstRow(blocklet int) int64 { return f.firstRows[blocklet] }

// BlockletRows is the number of rows in a blocklet.
func (f *File) BlockletRows(blocklet int) int {
	return int(f.firstRows[blocklet+1] - f.firstRows[blocklet])
}

// PageRows is the length of every page but a blocklet's last.
func (f *File) PageRows() int { return f.pageRows }

// Pages is the number of pages that each column has in a blocklet.
func (f *File) Pages(blocklet int) int { return pagesFor(f.BlockletRows(blocklet), f.pageRows) }

// PageLen is the number of rows in a page.
func (f *File) PageLen(blocklet, page int) int {
	return min(f.pageRows, f.BlockletRows(blocklet)-page*f.pageRows)
}

func (f *File) pageLens(blocklet int) []int {
	lens := make([]int, f.Pages(blocklet))
	for page := range lens {
		lens[page] = f.PageLen(blocklet, page)
	}
	return lens
}

// Schema returns the columns as they were when the file was written.
func (f *File) Schema() (schema types.Schema, err error) {
	if err := json.Unmarshal(f.schema, &schema); err != nil {
		return nil, f.damaged("its schema is malformed: %v", err)
	}
	return schema, nil
}

// Has reports whether the file holds any value of a column.
func (f *File) Has(id types.ColumnID) bool { return f.column(id) != nil }

func (f *File) column(id types.ColumnID) *column {
	if i, found := slices.BinarySearch(f.ids, id); found {
		return &f.columns[i]
	}
	return nil
}

// Info describes a column's chunk in one blocklet. A chunk of nothing but nulls
// is not stored, and has the type NULL.
func (f *File) Info(blocklet int, id types.ColumnID) (ChunkInfo, error) {
	rows, c := f.BlockletRows(blocklet), f.column(id)
	var r wire.Reader
	if c != nil {
		var err error
		if r, err = f.entry(&c.entryList, blocklet); err != nil {
			return ChunkInfo{}, err
		}
	}
	if r.Done() {
		return ChunkInfo{Stats: NullStats(int64(rows))}, nil
	}
	info, ok := f.parseInfo(&r, rows)
	if !ok {
		return ChunkInfo{}, f.damaged("the footer entry of column %d in blocklet %d is malformed", id, blocklet)
	}
	return info, nil
}

func (f *File) parseInfo(r *wire.Reader, rows int) (ChunkInfo, bool) {
	info := ChunkInfo{
		Type:     types.ReadType(r),
		renderer: r.Byte(), offset: int64(r.Count(int(f.dataEnd))), size: r.Count(maxChunkBytes),
	}
	info.directory, info.directorySum = r.Count(info.size), r.Uint32()
	info.Stats = parseStats(r, info.Type, rows)
	return info, r.Done() && info.Type.Valid() && info.HasValues() && info.offset+int64(info.size) <= f.dataEnd
}

// RawChunk returns a chunk as stored, to be copied to another file with its
// checksums. It reports false if the chunk is all nulls.
func (f *File) RawChunk(blocklet int, id types.ColumnID) (Chunk, bool, error) {
	info, err := f.Info(blocklet, id)
	if err != nil || !info.HasValues() {
		return Chunk{}, false, err
	}
	data := make([]byte, info.size)
	if err := f.read(data, info.offset); err != nil {
		return Chunk{}, false, err
	}
	return Chunk{Column: id, ChunkInfo: info, head: data[:info.directory], body: data[info.directory:]}, true, nil
}

func (f *File) read(dst []byte, offset int64) error {
	n, err := f.in.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return f.damaged("it is cut short before byte %d", offset+int64(len(dst)))
	}
	return fmt.Errorf("cannot read %s at byte %d: %w", f.name, offset, err)
}

func (f *File) damaged(format string, args ...any) error {
	return fault.Damaged.Errorf("%s is damaged: %s", f.name, fmt.Sprintf(format, args...))
}

// Derived returns what build works out from a file, such as an index over its
// footer. The result is kept with the file, under the key, for as long as the
// cache has room; build also returns its size. Each type of key must go with one type of result.
func Derived[K comparable, T any](f *File, key K, build func() (*T, int64, error)) (*T, error) {
	found, ok := f.derived.Load(key)
	if !ok {
		found, _ = f.derived.LoadOrStore(key, new(memory.Slot[T]))
	}
	slot := found.(*memory.Slot[T])
	if value := slot.Get(); value != nil {
		return value, nil
	}
	value, size, err := build()
	if err != nil {
		return nil, err
	}
	return slot.Put(f.cache, value, size), nil
}
