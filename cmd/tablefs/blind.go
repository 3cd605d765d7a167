package main

import (
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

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

// Before Linux 6.6, hearing of other processes' exits takes CAP_NET_ADMIN. The
// unit and the fstab helper grant it, and the daemon gives it up once it has subscribed.

const netAdmin = 1 << unix.CAP_NET_ADMIN

func capabilities() (header unix.CapUserHeader, sets [2]unix.CapUserData) {
	header.Version = unix.LINUX_CAPABILITY_VERSION_3
	_ = unix.Capget(&header, &sets[0]) // fails only for a wrong version
	return header, sets
}

func holdsNetAdmin() bool {
	_, sets := capabilities()
	return sets[0].Permitted&netAdmin != 0
}

// dropNetAdmin leaves root as it is, which would only get it back.
func dropNetAdmin() error {
	if os.Geteuid() == 0 || !holdsNetAdmin() {
		return nil
	}
	header, sets := capabilities()
	sets[0].Effective &^= netAdmin
	sets[0].Permitted &^= netAdmin
	sets[0].Inheritable &^= netAdmin
	if _, _, err := syscall.AllThreadsSyscall(unix.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&sets[0])), 0); err != 0 {
		return fmt.Errorf("cannot give up CAP_NET_ADMIN: %w", err)
	}
	return nil
}
