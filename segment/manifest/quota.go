package manifest

import (
	"math"

	"github.com/dustin/go-humanize"

	"example.com/tablefs/internal/fault"
)

// QuotaProperty bounds all that a table holds.
const QuotaProperty = "quota"

// keptOverhead is the disk that even an empty kept file takes.
const keptOverhead = 4 << 10

// ParseQuota reads a value such as "10GiB".
func ParseQuota(text string) (int64, error) {
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > math.MaxInt64/2 {
		return 0, fault.Invalid.Errorf("quota cannot be %.80q; use a size above 0, as in '10GiB'", text)
	}
	return int64(size), nil
}

// Quota is 0 if the table has none.
func (d *Definition) Quota() (quota int64) {
	if text, set := d.Properties[QuotaProperty]; set {
		quota, _ = ParseQuota(text) // it was checked when it was set
	}
	return quota
}

// Bytes is what counts against the quota: every segment and kept file, and those of prepared transactions.
func (st *State) Bytes() (bytes int64) {
	st.Segments.Ascend(func(s *Segment) bool {
		bytes += s.Bytes
		return true
	})
	st.Kept.Ascend(func(k *Kept) bool {
		bytes += k.Size + keptOverhead
		return true
	})
	for _, r := range st.Pending {
		bytes += r.Change.growth()
	}
	return bytes
}

// growth leaves out what must never be refused: a merge, an index, and the keeping of a rejected file.
func (ch *Change) growth() (bytes int64) {
	if ch.Swaps() {
		return 0
	}
	for _, s := range ch.Add {
		bytes += s.Bytes
	}
	for _, m := range ch.Moves {
		switch {
		case m.To == nil:
			bytes -= m.From.Size + keptOverhead
		case m.From == nil && m.To.Area != AreaRejected:
			bytes += m.To.Size + keptOverhead
		}
	}
	return bytes
}

func (st *State) requireRoom(ch *Change) error {
	if quota, more := st.Definition.Quota(), ch.growth(); quota > 0 && more > 0 && st.Bytes()+more > quota {
		return OverQuota(quota)
	}
	return nil
}

// OverQuota does not say what the table holds, which a writer may not know.
func OverQuota(quota int64) error {
	return fault.OverQuota.Errorf("the table has no room for this within its quota of %s; its owner can raise that, or free some space", humanize.IBytes(uint64(quota)))
}
