package segment

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/segment/family"
)

// keysVersion is among the keys of a history file that has them as keysOf makes them.
// Version 0.1.0 wrote only the hashes of whole names.
const keysVersion = 1

func familyKey(k family.Key) uint32   { return uint32(xxh3.HashString(k.Dir + k.Stem + k.Extension)) }
func contentKey(hash [16]byte) uint32 { return binary.LittleEndian.Uint32(hash[:]) }

// keysOf returns the sorted hashes by which the loads of a history file are found.
func keysOf(entries []*entry) []uint32 {
	keys := []uint32{keysVersion}
	for _, e := range entries {
		for _, load := range e.loads {
			if keys = append(keys, familyKey(family.Parse(load.File).Key)); load.Status == Loaded && e.Operation != StreamOperation {
				keys = append(keys, contentKey(load.Hash))
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// mayHold reports whether a history file has a key. One with keys of another version is read once for new ones.
func (t *Table) mayHold(a *archive, key uint32) bool {
	keys := a.keys
	if _, current := slices.BinarySearch(keys, keysVersion); !current {
		if a.newKeys.Load() == nil {
			entries, err := t.archivedEntries(a.generation, a)
			if err != nil {
				return true // reading it for its loads reports the error
			}
			a.newKeys.Store(new(keysOf(entries)))
		}
		keys = *a.newKeys.Load()
	}
	_, found := slices.BinarySearch(keys, key)
	return found
}

// LoadsNamed yields the past loads of a file's family of names, newest first.
func (t *Table) LoadsNamed(file string) iter.Seq2[Load, error] {
	key := family.Parse(file).Key
	return t.loadsWhere(familyKey(key), func(load *Load) bool { return family.Parse(load.File).Key == key })
}

// LoadsOfContent yields the files that loaded with the given hash, under any name, newest first.
func (t *Table) LoadsOfContent(hash [16]byte) iter.Seq2[Load, error] {
	return t.loadsWhere(contentKey(hash), func(load *Load) bool { return load.Hash == hash && load.Status == Loaded })
}

// loadsWhere reads only the history files that have the key.
func (t *Table) loadsWhere(key uint32, match func(*Load) bool) iter.Seq2[Load, error] {
	return func(yield func(Load, error) bool) {
		err := t.walkLatest(func(a *archive) bool { return t.mayHold(a, key) }, func(e *entry) bool {
			for i := len(e.loads) - 1; i >= 0; i-- {
				if match(&e.loads[i]) && !yield(e.loads[i], nil) {
					return false
				}
			}
			return true
		})
		if err != nil {
			yield(Load{}, err)
		}
	}
}
