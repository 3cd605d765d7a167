package engine

import (
	"context"

	"example.com/tablefs/format"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/manifest"
)

// What the store hands out, under names that spare callers from knowing its packages.
type (
	Snapshot = segment.Snapshot
	Load     = manifest.Load
	View     = catalog.View
	Kept     = manifest.Kept
	Area     = manifest.Area
	KeptFile = inbox.File
)

// The areas of kept files, and the end of a name that stands for the cause of a rejection.
const (
	AreaWaiting  = manifest.AreaWaiting
	AreaRejected = manifest.AreaRejected
	AreaRemoved  = manifest.AreaRemoved
	ErrorSuffix  = manifest.ErrorSuffix
)

// Summarize returns the nulls and the bounds of each column.
func Summarize(ctx context.Context, s *Snapshot) ([]format.Stats, error) {
	return scan.Summarize(ctx, scan.Table(s))
}
