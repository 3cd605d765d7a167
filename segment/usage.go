package segment

import (
	"slices"
	"time"
)

// Usage sums a table up at one moment.
type Usage struct {
	Version           uint64
	Rows              int64
	Segments, Bytes   int64 // with the segments that only earlier versions show
	Waiting, Rejected int64 // files
	LastLoad          time.Time
}

// Usage reads the table's log and none of its data.
func (t *Table) Usage() (Usage, error) {
	st, err := t.read()
	if err != nil {
		return Usage{}, err
	}
	u := Usage{
		Version: st.version, Rows: st.rows, Segments: int64(st.segments.Len()),
		Waiting: int64(len(st.keptIn(AreaWaiting))), Rejected: int64(len(st.keptIn(AreaRejected))),
	}
	for _, s := range items(st.segments) {
		u.Bytes += s.Bytes
	}
	err = t.walk(st, nil, func(e *entry) bool {
		if slices.ContainsFunc(e.loads, func(l Load) bool { return l.Status == Loaded }) {
			u.LastLoad = e.Time
		}
		return u.LastLoad.IsZero()
	})
	return u, err
}
