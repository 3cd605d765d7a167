package main

import (
	"log/slog"
	"slices"
	"sync"

	"example.com/tablefs/fs/writers"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/event"
)

// blindNotices tells the log, and `tablefs status`, what a mount cannot see. Each notice
// is a claim on the store's directory, so it writes nothing and ends with the daemon.
type blindNotices struct {
	store string

	mu     sync.Mutex
	posted []writers.Blindness
	dir    disk.File
}

func (n *blindNotices) post(why writers.Blindness) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if slices.Contains(n.posted, why) {
		return
	}
	n.posted = append(n.posted, why)
	var err error
	if n.dir == nil {
		n.dir, err = disk.OS{}.Open(n.store, disk.Read)
	}
	if err == nil {
		err = n.dir.Claim(int64(why))
	}
	event.Log(slog.LevelWarn, "blind", slog.String("reason", why.String()), event.Error(err))
}

func (n *blindNotices) close() {
	if n.dir != nil {
		disk.Release(n.dir)
	}
}

// postedNotices returns those of the store's running mounts.
func postedNotices(store string) (notes []string, err error) {
	dir, err := disk.OS{}.Open(store, disk.Read)
	if err != nil {
		return nil, err
	}
	defer disk.Release(dir)
	for _, why := range writers.Blindnesses {
		if posted, err := dir.Claimed(int64(why)); err != nil {
			return nil, err
		} else if posted {
			notes = append(notes, "note: a mount of this store "+why.String())
		}
	}
	return notes, nil
}
