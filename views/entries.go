package views

import (
	"context"

	"example.com/tablefs/views/vfs"
)

// fixedEntry is a name that every directory of type D has.
type fixedEntry[D vfs.Dir] struct {
	name  string
	isDir bool
	open  func(dir D, ctx context.Context) (vfs.Node, error)
}

type fixedEntries[D vfs.Dir] []fixedEntry[D]

func (entries fixedEntries[D]) find(name string) (fixedEntry[D], bool) {
	for _, entry := range entries {
		if entry.name == name {
			return entry, true
		}
	}
	return fixedEntry[D]{}, false
}

func (entries fixedEntries[D]) list() []vfs.Entry {
	listing := make([]vfs.Entry, len(entries))
	for i, entry := range entries {
		listing[i] = vfs.Entry{Name: entry.name, IsDir: entry.isDir}
	}
	return listing
}
