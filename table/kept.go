package table

import (
	"context"

	"example.com/tablefs/segment"
)

// KeptFiles is the set of a table's waiting and rejected files.
type KeptFiles interface {
	Kept(area segment.Area) ([]segment.Kept, error)
	KeptUnder(area segment.Area, prefix string, limit int) ([]segment.Kept, error)
	FindKept(area segment.Area, name string) (segment.Kept, error)
	OpenKept(kept segment.Kept) (*segment.KeptFile, error)
	RenameKept(ctx context.Context, kept segment.Kept, name string) (segment.Kept, error)
	IgnoreKept(ctx context.Context, kept segment.Kept, name string) error
	RemoveKept(ctx context.Context, kept segment.Kept) error
}

// Files returns the files that the table keeps without having loaded them.
func (t *Table) Files() KeptFiles { return t.stored }
