package history

import (
	"iter"
	"time"

	"example.com/tablefs/segment/family"
	"example.com/tablefs/segment/manifest"
)

// Source is a table, whose history is read as it is now.
type Source interface {
	History() (manifest.History, error)
}

// walkSource visits a source's transactions, newest first.
func walkSource(from Source, wanted func(*manifest.Archive) bool, visit func(*manifest.Entry) bool) error {
	h, err := from.History()
	if err != nil {
		return err
	}
	return h.Walk(wanted, visit)
}

// LoadsNamed yields the past loads of a file's family of names, newest first.
func LoadsNamed(table Source, file string) iter.Seq2[manifest.Load, error] {
	key := family.Parse(file).Key
	return loadsWhere(table, manifest.FamilyKey(key), func(load *manifest.Load) bool { return family.Parse(load.File).Key == key })
}

// LoadsOfContent yields the files that loaded with the given hash, under any name, newest first.
func LoadsOfContent(table Source, hash [16]byte) iter.Seq2[manifest.Load, error] {
	return loadsWhere(table, manifest.ContentKey(hash), func(load *manifest.Load) bool { return load.Hash == hash && load.Status == manifest.Loaded })
}

// loadsWhere reads only the history files that have the key.
func loadsWhere(table Source, key uint32, match func(*manifest.Load) bool) iter.Seq2[manifest.Load, error] {
	return func(yield func(manifest.Load, error) bool) {
		h, err := table.History()
		if err != nil {
			yield(manifest.Load{}, err)
			return
		}
		err = h.Walk(func(a *manifest.Archive) bool { return h.MayHold(a, key) }, func(e *manifest.Entry) bool {
			for i := len(e.Loads) - 1; i >= 0; i-- {
				if match(&e.Loads[i]) && !yield(e.Loads[i], nil) {
					return false
				}
			}
			return true
		})
		if err != nil {
			yield(manifest.Load{}, err)
		}
	}
}

// Usage sums a table up at one moment.
type Usage struct {
	Version           uint64
	Rows              int64
	Segments, Bytes   int64 // with the segments that only earlier versions show
	Waiting, Rejected int64 // files
	LastLoad          time.Time
	Held              int64 // the bytes that count against its quota
	Quota             int64 // or 0
	Created, At       time.Time
	Properties        map[string]string
}

// UsageOf reads the table's log and none of its data.
func UsageOf(table Source, now time.Time) (Usage, error) {
	h, err := table.History()
	if err != nil {
		return Usage{}, err
	}
	u := Usage{
		Version: h.State.Version, Rows: h.State.Rows, Segments: int64(h.State.Segments.Len()),
		Held: h.State.Bytes(), Quota: h.State.Definition.Quota(), Created: h.Created, At: now,
		Properties: h.State.Definition.Properties,
		Waiting:    int64(len(h.State.KeptIn(manifest.AreaWaiting))), Rejected: int64(len(h.State.KeptIn(manifest.AreaRejected))),
	}
	for _, s := range manifest.Items(h.State.Segments) {
		u.Bytes += s.Bytes
	}
	u.LastLoad, err = h.LastLoad()
	return u, err
}
