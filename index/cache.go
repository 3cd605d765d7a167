package index

import (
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
	columns    types.NameList // all if nil
	onlyBlocks bool
}

// NewCaching obeys a table's properties, within the bounds of a cache.
func NewCaching(cache *memory.Cache, properties map[string]string) Caching {
	return Caching{cache, types.ParseNameList(properties[ColumnsProperty]), properties[LevelProperty] == BlockLevel}
}

func (c *Caching) segmentsOf(column types.Column) bool {
	return c.columns == nil || c.columns.Has(column.Name)
}

func (c *Caching) blockletsOf(column types.Column) bool { return !c.onlyBlocks && c.segmentsOf(column) }
