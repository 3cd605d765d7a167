package destination

import (
	"context"
	"io"
	"strings"
	"time"
)

// Destination is a set of objects. Names are relative, with / between their
// parts. It is safe for concurrent use.
type Destination interface {
	// Get returns a whole object, or an error that is fs.ErrNotExist.
	Get(ctx context.Context, name string) ([]byte, error)
	// List returns the objects at any depth whose names start with prefix, sorted
	// by name. A destination that does not exist yet has none.
	List(ctx context.Context, prefix string) ([]Object, error)
	// Put stores what write writes, in bounded memory, in place of any object of
	// that name. If write fails, nothing changes and its error is returned.
	Put(ctx context.Context, name string, write func(io.Writer) error) error
	// Create stores data, unless the name is taken: then its error is fs.ErrExist.
	Create(ctx context.Context, name string, data []byte) error
	// Delete removes an object, if it exists.
	Delete(ctx context.Context, name string) error
	// Sweep removes what killed writers left of writes begun before a time.
	// A write still in progress may fail if it is that old.
	// Where a leftover does not show that it is tablefs's, it goes only if ours accepts its name.
	Sweep(ctx context.Context, before time.Time, ours func(name string) bool) error
	// URI is the absolute address of an object, or with no name of the destination.
	// It is not percent-encoded, since engines take a manifest's lines literally.
	URI(name string) string
}

// Object is an entry of a listing.
type Object struct {
	Name     string
	Size     int64
	Modified time.Time
}

func byName(a, b Object) int { return strings.Compare(a.Name, b.Name) }

// Bytes is the write function of a Put that stores data.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}
