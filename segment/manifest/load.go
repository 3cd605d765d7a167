package manifest

import (
	"time"

	"example.com/tablefs/segment/internal/codec"
)

// Status is what became of a load.
type Status string

const (
	Loaded    Status = "loaded"
	Duplicate Status = "duplicate"
	Rejected  Status = "rejected"
	Undone    Status = "undone"
)

// Load is the record of one file given to a table.
type Load struct {
	ID       uint64 // set by Prepare
	Version  uint64 // the table's version once the load had committed
	File     string
	Status   Status
	Rows     int64
	BadRows  int64
	Bytes    int64
	Hash     [16]byte // of the file's bytes
	Started  time.Time
	Finished time.Time
	Note     string
	UID      uint32
	Replaces uint64 // the one load whose place it took, or 0
	Extra    string // opaque to the store; a purge keeps only its first line
	Sketch   string // of its rows; also opaque
}

func (l *Load) code(c *codec.Coder) {
	codec.Number(c, &l.ID)
	codec.Number(c, &l.Version)
	codec.Text(c, &l.File)
	codec.Text(c, &l.Status)
	codec.Number(c, &l.Rows)
	codec.Number(c, &l.BadRows)
	codec.Number(c, &l.Bytes)
	c.Hash(&l.Hash)
	c.Time(&l.Started)
	c.Time(&l.Finished)
	codec.Text(c, &l.Note)
	codec.Number(c, &l.UID)
	codec.Number(c, &l.Replaces)
	codec.Text(c, &l.Extra)
	codec.Text(c, &l.Sketch)
}
