package history

import (
	"slices"
	"time"

	"example.com/tablefs/segment/manifest"
)

// Usage sums a table up at one moment.
type Usage struct {
	Version           uint64
	Rows              int64
	Segments, Bytes   int64 // with the segments that only earlier versions show
	Waiting, Rejected int64 // files
	LastLoad          time.Time
}

// UsageOf reads the table's log and none of its data.
func UsageOf(table Source) (Usage, error) {
	h, err := table.History()
	if err != nil {
		return Usage{}, err
	}
	u := Usage{
		Version: h.State.Version, Rows: h.State.Rows, Segments: int64(h.State.Segments.Len()),
		Waiting: int64(len(h.State.KeptIn(manifest.AreaWaiting))), Rejected: int64(len(h.State.KeptIn(manifest.AreaRejected))),
	}
	for _, s := range manifest.Items(h.State.Segments) {
		u.Bytes += s.Bytes
	}
	err = h.Walk(nil, func(e *manifest.Entry) bool {
		if slices.ContainsFunc(e.Loads, func(l manifest.Load) bool { return l.Status == manifest.Loaded }) {
			u.LastLoad = e.Time
		}
		return u.LastLoad.IsZero()
	})
	return u, err
}
