package loader

import (
	"context"
	"io"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/loader/infer"
)

// Request describes the load of one file into one table.
type Request struct {
	Name    string // of the file, for messages; its extension hints at the format
	Source  Source
	Target  Target
	Budget  *memory.Budget
	Options Options

	Table string // its name, for advice
	// Schema is the table's, and empty before its first load.
	Schema types.Schema
	// NextID is the least id that a new column may take. Ids in Schema are never reused.
	NextID types.ColumnID
	// EmptyTable says that the table holds no rows, so inferred types may change freely.
	EmptyTable bool
	// Settled is Result.Settled of the previous load into the same directory.
	Settled infer.Settled

	// Scratch creates a temporary file. A load with an Order needs it, and a workbook with much text.
	Scratch scratch.Create

	// CreateBadRows starts the file for the rows that Redirect and Force set aside. It is called at most once.
	CreateBadRows func() (io.Writer, error)

	// FindBadKeys, if set, is shown the rows unless the policy is Fail. The rows of the keys
	// that it returns, if any, are bad records, and the file is read again without them.
	FindBadKeys func(ctx context.Context, schema types.Schema, files []*format.File) (BadKeys, error)

	// Progress, if set, is told how many bytes of the source have been read.
	Progress func(bytes int64)

	spill    *scratch.File
	hold     *work.Hold
	longRows func() error // waits until there is memory for them; nil if there is no need
}

// Target is where a load puts its data files. Its methods are never called
// concurrently. After a failed load, the caller disposes of the files that remain.
type Target interface {
	// Create starts an empty data file.
	Create() (DataFile, error)
	// Remove deletes a file that the load has replaced.
	Remove(DataFile) error
}

// DataFile is written from start to end and may be read back. The Target's
// owner syncs and closes it.
type DataFile interface {
	io.Writer
	io.ReaderAt
}

// Result is a finished load, ready to commit.
type Result struct {
	Schema types.Schema // of the table after this load
	Files  []Written    // in row order; none if there were no rows
	Rows   int64
	Bytes  int64 // of the source
	// ContentBytes and Hash describe the source once it is decompressed.
	ContentBytes int64
	Hash         [16]byte
	Settled      infer.Settled
	Notes        []string // what was skipped, inferred or widened

	BadRows    int64       // left out, or loaded with a null for a bad cell
	Redirected *Redirected // nil if no row was set aside
}

// Written is one complete data file.
type Written struct {
	File   DataFile
	Footer []byte
	Rows   int64
	Size   int64
}

// Source is the input of a load. It may still be growing, but bytes that it has
// once reported never change.
type Source interface {
	io.ReaderAt
	// Wait returns once the source holds at least n bytes or is complete.
	Wait(ctx context.Context, n int64) (size int64, complete bool, err error)
}

// Complete returns the source for a file that is already whole.
func Complete(file io.ReaderAt, size int64) Source { return completeSource{file, size} }

type completeSource struct {
	io.ReaderAt
	size int64
}

func (s completeSource) Wait(context.Context, int64) (int64, bool, error) { return s.size, true, nil }
