package destination

import (
	"context"
	"io/fs"
	"net/url"
	"strings"
	"unicode"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
)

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
