package manifest

import (
	"strings"
	"time"

	"example.com/tablefs/segment/internal/codec"
)

// Area is where a kept file is.
type Area uint8

const (
	AreaWaiting  Area = iota + 1 // under a name that does not load
	AreaRejected                 // refused or interrupted
	AreaRemoved                  // deleted, replaced or ignored; it may have been their only copy
)

// ErrorSuffix is added to a rejected file's name to name its cause. No rejected
// file's own name ends in it.
const ErrorSuffix = ".error"

// Kept is a file that the store holds as it was received.
type Kept struct {
	Area  Area
	Name  string // unique in its area; that of a rejected file has no slash
	File  string // the name it was sent under
	Size  int64
	Time  time.Time
	UID   uint32
	Cause string // why it was rejected
	// Details has a line for each of the first rows of a file of bad rows.
	Details []string

	Key  Key
	Hash [16]byte
}

func (k *Kept) code(c *codec.Coder) {
	codec.Number(c, &k.Area)
	codec.Text(c, &k.Name)
	codec.Text(c, &k.File)
	codec.Number(c, &k.Size)
	c.Time(&k.Time)
	codec.Number(c, &k.UID)
	codec.Text(c, &k.Cause)
	if codec.List(c, &k.Details, func(line *string, c *codec.Coder) { codec.Text(c, line) }); c.Reading && len(k.Details) == 0 {
		k.Details = nil
	}
	k.Key.Code(c)
	c.Hash(&k.Hash)
}

func (k *Kept) before(other *Kept) bool {
	return k.Area < other.Area || k.Area == other.Area && k.Name < other.Name
}

func (k *Kept) samePlace(other *Kept) bool {
	return k != nil && other != nil && k.Area == other.Area && k.Name == other.Name
}

func (k Kept) Removed(at time.Time) *Kept {
	k.Area, k.Name, k.Time, k.Details = AreaRemoved, k.Key.String(), at, nil
	return &k
}

// Move adds a kept file (no from), uses one up (no to), or renames one.
type Move struct{ From, To *Kept }

func (m *Move) code(c *codec.Coder) {
	codec.Optional(c, &m.From, (*Kept).code)
	codec.Optional(c, &m.To, (*Kept).code)
}

func (m Move) overlaps(other Move) bool {
	return m.From.samePlace(other.From) || m.From.samePlace(other.To) || m.To.samePlace(other.From) || m.To.samePlace(other.To)
}

// WithSuffix adds to a name before its extensions.
func WithSuffix(name, marker string) string {
	base := min(strings.LastIndexByte(name, '/')+2, len(name))
	if dot := strings.IndexByte(name[base:], '.'); dot >= 0 {
		return name[:base+dot] + marker + name[base+dot:]
	}
	return name + marker
}
