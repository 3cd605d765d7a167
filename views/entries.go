package views

import (
	"context"
	"io/fs"

	"example.com/tablefs/internal/fault"
)

// A store is private to its owner.
const (
	readableFile = 0o400
	writableFile = 0o600
	readableDir  = fs.ModeDir | 0o500
	writableDir  = fs.ModeDir | 0o700
)

// fixedEntry is a name that every directory of type D has.
type fixedEntry[D Dir] struct {
	name  string
	isDir bool
	open  func(dir D, ctx context.Context) (Node, error)
}

type fixedEntries[D Dir] []fixedEntry[D]

func (entries fixedEntries[D]) find(name string) (fixedEntry[D], bool) {
	for _, entry := range entries {
		if entry.name == name {
			return entry, true
		}
	}
	return fixedEntry[D]{}, false
}

func (entries fixedEntries[D]) list() []Entry {
	listing := make([]Entry, len(entries))
	for i, entry := range entries {
		listing[i] = Entry{Name: entry.name, IsDir: entry.isDir}
	}
	return listing
}

func notFound(name string) error {
	return fault.NotFound.Errorf("there is no %q here", name)
}
