package manifest

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/segment/family"
)

// keysVersion is among the keys of a history file that has them as keysOf makes them.
// Version 0.1.0 wrote only the hashes of whole names.
const keysVersion = 1

func FamilyKey(k family.Key) uint32 { return uint32(xxh3.HashString(k.Dir + k.Stem + k.Extension)) }

func ContentKey(hash [16]byte) uint32 { return binary.LittleEndian.Uint32(hash[:]) }

// keysOf returns the sorted hashes by which the loads of a history file are found.
func keysOf(entries []*Entry) []uint32 {
	keys := []uint32{keysVersion}
	for _, e := range entries {
		for _, load := range e.Loads {
			if keys = append(keys, FamilyKey(family.Parse(load.File).Key)); load.Status == Loaded && e.Operation != StreamOperation {
				keys = append(keys, ContentKey(load.Hash))
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// MayHold reports whether a history file has a key. One with keys of another version is read once for new ones.
func (h History) MayHold(a *Archive, key uint32) bool {
	keys := a.Keys
	if _, current := slices.BinarySearch(keys, keysVersion); !current {
		if a.newKeys.Load() == nil {
			entries, err := h.Archives.Entries(a)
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
