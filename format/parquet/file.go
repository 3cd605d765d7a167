package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

const (
	// Magic starts and ends a Parquet file.
	Magic          = "PAR1"
	encryptedMagic = "PARE"
	tailBytes      = 8 // the footer's length and the magic
)

// File is an open Parquet file. It is safe for concurrent use.
type File struct {
	Columns []Column
	Rows    int64
	// RoundTimestamps, if set before any row is read, rounds those that are finer than a microsecond.
	RoundTimestamps bool

	leaves []leaf
	source io.ReaderAt
	size   int64
	groups []meta.RowGroup
}

// Open reads the footer, and refuses a file that has a column of a type that no table holds.
func Open(source io.ReaderAt, size int64) (*File, error) {
	f := &File{source: source, size: size}
	footer, err := f.readFooter(size)
	if err != nil {
		return nil, err
	}
	var metadata meta.FileMetaData
	if _, err := decodeThrift(footer, &metadata); err != nil {
		return nil, damaged("its footer cannot be read")
	}
	if f.Columns, f.leaves, err = readSchema(metadata.Schema); err != nil {
		return nil, err
	}
	for _, group := range metadata.RowGroups {
		if group.NumRows == 0 && !slices.ContainsFunc(group.Columns, hasValues) {
			continue
		}
		if err := f.checkGroup(&group, size); err != nil {
			return nil, err
		}
		f.groups, f.Rows = append(f.groups, group), f.Rows+group.NumRows
	}
	if f.Rows != metadata.NumRows && metadata.NumRows != 0 { // early versions of parquet-rs left it 0
		return nil, damaged("its row groups have %d rows, not %d", f.Rows, metadata.NumRows)
	}
	return f, nil
}

func hasValues(chunk meta.ColumnChunk) bool { return chunk.MetaData.NumValues > 0 }

var errEncrypted = fault.BadData.Errorf("the Parquet file is encrypted; write it again without encryption")

func (f *File) readFooter(size int64) ([]byte, error) {
	var tail [tailBytes]byte
	room := size - tailBytes - int64(len(Magic))
	if room >= 0 {
		if err := f.readAt(tail[:], size-tailBytes); err != nil {
			return nil, err
		}
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	switch magic := string(tail[4:]); {
	case magic == encryptedMagic:
		return nil, errEncrypted
	case magic != Magic:
		return nil, fault.BadData.Errorf("the file does not end as a Parquet file does, so it is cut short or in another format; copy it again")
	case length > room:
		return nil, damaged("its footer is longer than the file")
	case length > int64(limits.ParquetFooter.Bytes()):
		return nil, fault.TooLarge.Errorf("the Parquet footer is past %v; write fewer, larger row groups", limits.ParquetFooter)
	}
	footer := make([]byte, length)
	return footer, f.readAt(footer, size-tailBytes-length)
}

func (f *File) checkGroup(group *meta.RowGroup, size int64) error {
	const mostRows = 1 << 40 // keeps sums from overflowing
	if len(group.Columns) != len(f.leaves) || len(f.leaves) == 0 || group.NumRows <= 0 || group.NumRows > mostRows {
		return damaged("a row group does not match the schema")
	}
	for i := range group.Columns {
		chunk, column := &group.Columns[i].MetaData, &f.leaves[i]
		switch start := chunkStart(chunk); {
		case group.Columns[i].CryptoMetadata.Value != nil:
			return errEncrypted
		case group.Columns[i].FilePath != "":
			return fault.BadData.Errorf("the Parquet file only lists other files, such as %.200q; load those", group.Columns[i].FilePath)
		case start < int64(len(Magic)) || start > size || chunk.TotalCompressedSize < 0 || chunk.TotalCompressedSize > size-start:
			return column.wrap(damaged("its pages lie outside the file"))
		case chunk.Type != column.physical || chunk.NumValues < group.NumRows || chunk.NumValues > mostRows,
			column.repeated == 0 && chunk.NumValues != group.NumRows:
			return column.wrap(damaged("a row group does not match the schema"))
		}
	}
	return nil
}

func chunkStart(chunk *meta.ColumnMetaData) int64 {
	if chunk.DictionaryPageOffset > 0 && chunk.DictionaryPageOffset < chunk.DataPageOffset {
		return chunk.DictionaryPageOffset
	}
	return chunk.DataPageOffset
}

func (f *File) readAt(dst []byte, offset int64) error {
	switch n, err := f.source.ReadAt(dst, offset); {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return damaged("it ends too soon")
	default:
		return fmt.Errorf("cannot read the file: %w", err)
	}
}

// decodeThrift returns how many bytes the value took.
func decodeThrift[T meta.FileMetaData | meta.PageHeader](data []byte, value *T) (int, error) {
	reader := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	err := thrift.NewDecoder(reader).Decode(value)
	return reader.BytesRead(), err
}

func damaged(format string, args ...any) error {
	return fault.BadData.Errorf("the Parquet file is damaged: %s; copy or export it again", fmt.Sprintf(format, args...))
}

var errValues = damaged("a page does not hold the values that it lists")

// Valueless reports which columns have rows but only nulls. It leaves out nested ones, and any that cannot be read.
func (f *File) Valueless(sliceBytes, pageRows int) []bool {
	valueless := make([]bool, len(f.Columns))
	for i, column := range f.Columns {
		valueless[i] = f.Rows > 0 && !column.Type.IsNested() && !f.showsValues(column.root.first)
	}
	var cursor Cursor
	// Statistics are optional, so their silence proves nothing.
	for reader := f.NewReader(sliceBytes, pageRows); slices.Contains(valueless, true); {
		s, err := reader.Next()
		if err != nil {
			clear(valueless)
		}
		if s == nil {
			break
		}
		for i := range valueless {
			if valueless[i] {
				cursor.Reset(s, i)
				valueless[i] = cursor.onlyNulls(s.Rows, pageRows)
			}
		}
	}
	return valueless
}

// showsValues reports whether the footer says that a leaf has some.
func (f *File) showsValues(leaf int) bool {
	for i := range f.groups {
		if stats := &f.groups[i].Columns[leaf].MetaData.Statistics; len(stats.Max)+len(stats.MaxValue) > 0 {
			return true
		}
	}
	return f.leaves[leaf].defined == 0
}

func (c *Cursor) onlyNulls(rows, pageRows int) bool {
	for ; rows > 0; rows -= pageRows {
		if values, err := c.Next(min(rows, pageRows)); err != nil || values.CountNulls() < values.Len() {
			return false
		}
	}
	return true
}
