package relation

import (
	"context"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Empty has columns and no rows. It serves to check a query against a table as it was or would be.
type Empty struct {
	Shown, Hidden types.Schema
	Zone          string
	ID            Identity
}

func (e *Empty) Schema() (shown, hidden types.Schema) { return e.Shown, e.Hidden }
func (e *Empty) TimeZone() string                     { return e.Zone }
func (e *Empty) Rows() int64                          { return 0 }
func (e *Empty) Identity() Identity                   { return e.ID }

func (e *Empty) Scan(context.Context, types.Schema, func(*vector.Batch) error) error { return nil }
