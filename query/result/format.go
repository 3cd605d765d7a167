package result

import (
	"context"
	"io"

	"example.com/tablefs/query"
)

// File is a query's result in some format. It is safe for concurrent use.
type File interface {
	// KnownSize returns the size if it has been worked out already.
	KnownSize() (int64, bool)
	// Size waits for the true size.
	Size(ctx context.Context) (int64, error)
	// Check returns any error that reading would meet, other than damage. It
	// reads every row only if a value could make the query or the format fail.
	Check(ctx context.Context) error
	// ReadAt is io.ReaderAt with a context.
	ReadAt(ctx context.Context, dst []byte, offset int64) (int, error)
	// WriteTo writes the whole result, and does not wait for its size to begin.
	WriteTo(ctx context.Context, w io.Writer) (int64, error)
	// Close cancels the query. Once it returns, nothing uses the plan's snapshot.
	Close()
}

// Format returns the result of a plan. Nothing runs until it is asked for.
type Format func(*query.Plan) File
