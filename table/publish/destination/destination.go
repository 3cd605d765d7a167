package destination

import (
	"context"
	"io"
	"io/fs"
	"net/url"
	"strings"
	"time"
	"unicode"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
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

const addressForms = "give a directory, file:///directory or s3://bucket/prefix"

// Open returns the destination at a path, file:///path or s3://bucket/prefix.
// It writes nothing. Its errors never repeat a URL, which may hold a password.
// An upload sends parts in the background as far as spare has room for them.
func Open(ctx context.Context, address string, spare *memory.Share) (Destination, error) {
	switch scheme, rest, found := strings.Cut(address, ":/"); {
	case found && strings.EqualFold(scheme, "file"):
		return openFileURL(address)
	case found && strings.EqualFold(scheme, "s3"):
		return openBucket(ctx, rest, spare)
	}
	return openDirectory(address)
}

func openFileURL(address string) (Destination, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || strings.ContainsAny(address, "?#"):
		return nil, fault.Invalid.Errorf("in a file URL, write %% as %%25, ? as %%3F and # as %%23, or give the plain path")
	case u.User != nil || u.Host != "" && u.Host != "localhost":
		return nil, fault.Invalid.Errorf("a file URL cannot name a host; write file:///directory, with three slashes")
	}
	return openDirectory(u.Path)
}

// checkListable refuses a location that cannot be one line of a manifest.
func checkListable(location string) error {
	if strings.ContainsFunc(location, unicode.IsControl) {
		return fault.Invalid.Errorf("the destination %q has a control character, which a manifest cannot hold; choose another name", location)
	}
	return nil
}

// checkName keeps a name inside the destination. Names may come from a log that others can write.
func checkName(name string) error {
	if !fs.ValidPath(name) || name == "." {
		return fault.Invalid.Errorf("%q is not the name of an object inside the destination", name)
	}
	return nil
}
