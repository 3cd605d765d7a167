// Package inbox keeps the files that a table was sent and has not loaded: waiting, rejected and removed ones.
package inbox

import (
	"context"
	"io"
	"strings"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/spool"
	"example.com/tablefs/segment/staging"
)

// Inbox is the files that a table holds as they were received.
type Inbox struct{ table *segment.Table }

// Of returns a table's inbox.
func Of(t *segment.Table) Inbox { return Inbox{t} }

// List lists the files of an area by name.
func (in Inbox) List(area manifest.Area) ([]manifest.Kept, error) {
	st, err := in.table.Read()
	if err != nil {
		return nil, err
	}
	return st.KeptIn(area), nil
}

// Under lists, by name, up to limit files of an area whose names have a prefix.
func (in Inbox) Under(area manifest.Area, prefix string, limit int) (found []manifest.Kept, err error) {
	st, err := in.table.Read()
	if err != nil {
		return nil, err
	}
	st.Kept.AscendRange(&manifest.Kept{Area: area, Name: prefix}, &manifest.Kept{Area: area + 1}, func(k *manifest.Kept) bool {
		wanted := len(found) < limit && strings.HasPrefix(k.Name, prefix)
		if wanted {
			found = append(found, *k)
		}
		return wanted
	})
	return found, nil
}

// Find fails with fault.NotFound if the area has no such file.
func (in Inbox) Find(area manifest.Area, name string) (manifest.Kept, error) {
	st, err := in.table.Read()
	if err != nil {
		return manifest.Kept{}, err
	}
	if kept, ok := st.Kept.Get(&manifest.Kept{Area: area, Name: name}); ok {
		return *kept, nil
	}
	return manifest.Kept{}, fault.NotFound.Errorf("table %q keeps no file %q", in.table.Name(), name)
}

// File is the content of a kept file.
type File struct {
	*io.SectionReader
	io.Closer
}

// Open opens a kept file after checking all of it against its checksum.
func (in Inbox) Open(k manifest.Kept) (*File, error) {
	path := in.table.Dir.KeptPath(k.Key)
	file, err := in.table.Dir.FS.Open(path, disk.Read)
	if err != nil {
		if st, _ := in.table.Read(); st != nil && !st.Holds(&k) {
			return nil, fault.NotFound.Errorf("%s has been loaded meanwhile", k.Name)
		}
		return nil, journal.MustExist(err, path)
	}
	if err := spool.Verify(&k, file, path); err != nil {
		disk.Release(file)
		return nil, err
	}
	return &File{spool.Content(file, path, k.Size), file}, nil
}

// Read is Open for a file that holds no descriptor, and so cannot be read once it has left the store.
func (in Inbox) Read(k manifest.Kept) (io.ReaderAt, error) {
	file, err := in.Open(k)
	if err != nil {
		return nil, err
	}
	path := in.table.Dir.KeptPath(k.Key)
	return spool.Content(in.table.Dir.Pool.Reader(path), path, k.Size), file.Close()
}

// Keep keeps the spool, durably, as a waiting or a removed file. One that had the name is removed.
func (in Inbox) Keep(ctx context.Context, s *staging.Stage, area manifest.Area, name string) (manifest.Kept, error) {
	return keepSpool(s, func(k *manifest.Kept) (bool, error) { return in.table.TryApply(ctx, keeping(nil, k, area, name)) })
}

// Reject keeps the spool, durably, as a rejected file, and adds load to the list of loads.
// If another process is in the way, the file is listed once that has moved on.
func (in Inbox) Reject(ctx context.Context, s *staging.Stage, load manifest.Load, cause string) (manifest.Kept, error) {
	s.Reset() // on a full disk this frees the space for the record
	return keepSpool(s, func(k *manifest.Kept) (bool, error) {
		inDoubt, err := in.table.TryApply(wait.AtMost(ctx, commitlog.BriefWait), segment.Rejection(nil, k, load, cause))
		if inDoubt || !wait.GaveUp(err) {
			return inDoubt, err
		}
		later := *k // the bytes may be someone's only copy
		in.table.Log.Chores.Add(func(ctx context.Context) error {
			return in.table.Apply(ctx, segment.Rejection(nil, &later, load, cause))
		})
		return false, nil
	})
}

func keepSpool(s *staging.Stage, record func(*manifest.Kept) (bool, error)) (manifest.Kept, error) {
	spool, err := s.Spool()
	if err != nil {
		return manifest.Kept{}, err
	}
	return spool.Keep(record)
}

// Rename makes a kept file wait under a name. One that had the name is removed.
func (in Inbox) Rename(ctx context.Context, k manifest.Kept, name string) (manifest.Kept, error) {
	to := k
	err := in.table.Apply(ctx, keeping(&k, &to, manifest.AreaWaiting, name))
	return to, err
}

// RejectKept makes a kept file a rejected one, and adds load to the list of loads.
func (in Inbox) RejectKept(ctx context.Context, k manifest.Kept, load manifest.Load, cause string) (manifest.Kept, error) {
	to := k
	err := in.table.Apply(ctx, segment.Rejection(&k, &to, load, cause))
	return to, err
}

// Remove moves a file to AreaRemoved. Its bytes stay in the store.
func (in Inbox) Remove(ctx context.Context, k manifest.Kept) error {
	return in.table.Apply(ctx, segment.Move{Operation: manifest.RemoveOperation, From: &k, To: k.Removed(time.Now())})
}

// Ignore is Remove that leaves the file a name by which it can be found.
func (in Inbox) Ignore(ctx context.Context, k manifest.Kept, name string) error {
	to := k
	return in.table.Apply(ctx, keeping(&k, &to, manifest.AreaRemoved, name))
}

func keeping(from, to *manifest.Kept, area manifest.Area, name string) segment.Move {
	to.Area, to.Name, to.File, to.Cause, to.Details, to.Time = area, name, name, "", nil, time.Now()
	return segment.Move{Operation: "hold", From: from, To: to}
}
