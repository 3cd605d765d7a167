package index

import (
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/memory"
)

// The properties that steer the cache, and the levels that it can have.
const (
	ColumnsProperty = "column_meta_cache"
	LevelProperty   = "cache_level"

	BlockLevel    = "block"
	BlockletLevel = "blocklet"
)

// Caching says which bounds are kept as trees. The rest are gone through one by
// one, which skips the same rows. The zero value keeps every tree for good.
type Caching struct {
	cache      *memory.Cache
	columns    []string // all if nil
	onlyBlocks bool
}

// NewCaching obeys a table's properties, within the bounds of a cache.
func NewCaching(cache *memory.Cache, properties map[string]string) Caching {
	return Caching{cache, CachedColumns(properties), properties[LevelProperty] == BlockLevel}
}

// CachedColumns lists the names in a table's ColumnsProperty. It is nil if there are none.
func CachedColumns(properties map[string]string) (names []string) {
	for name := range strings.SplitSeq(properties[ColumnsProperty], ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (c *Caching) segmentsOf(column types.Column) bool {
	return c.columns == nil || slices.ContainsFunc(c.columns, func(name string) bool { return strings.EqualFold(name, column.Name) })
}

func (c *Caching) blockletsOf(column types.Column) bool { return !c.onlyBlocks && c.segmentsOf(column) }
