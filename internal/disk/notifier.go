package disk

import (
	"encoding/binary"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// Notifier tells of writes to the files of a directory, by any process on this machine.
// A watch ends with its first event, so a busy directory costs nothing while nobody waits.
type Notifier struct {
	events *os.File

	mu      sync.Mutex
	fd      int // -1 once closed
	waiting map[int]map[chan<- struct{}]bool
}

// NewNotifier takes one of the user's inotify instances.
func NewNotifier() (*Notifier, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, os.NewSyscallError("inotify_init1", err)
	}
	n := &Notifier{events: os.NewFile(uintptr(fd), "inotify"), fd: fd, waiting: map[int]map[chan<- struct{}]bool{}}
	go n.deliver()
	return n, nil
}

// Notify sends to wake, which needs a buffer, no later than the next write in dir.
func (n *Notifier) Notify(dir string, wake chan<- struct{}) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	watch, err := unix.InotifyAddWatch(n.fd, dir, unix.IN_MODIFY|unix.IN_ONESHOT)
	if err != nil {
		return &os.PathError{Op: "inotify_add_watch", Path: dir, Err: err}
	}
	if n.waiting[watch] == nil {
		n.waiting[watch] = map[chan<- struct{}]bool{}
	}
	n.waiting[watch][wake] = true
	return nil
}

// Forget stops sending to wake.
func (n *Notifier) Forget(wake chan<- struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, waiters := range n.waiting {
		delete(waiters, wake)
	}
}

// Close ends every watch.
func (n *Notifier) Close() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.fd = -1
	return n.events.Close()
}

func (n *Notifier) deliver() {
	buffer := make([]byte, 4096)
	for {
		size, err := n.events.Read(buffer)
		if err != nil {
			return
		}
		for event := buffer[:size]; len(event) >= unix.SizeofInotifyEvent; {
			watch, nameBytes := int32(binary.NativeEndian.Uint32(event)), binary.NativeEndian.Uint32(event[12:])
			n.fire(int(watch))
			event = event[unix.SizeofInotifyEvent+nameBytes:]
		}
	}
}

// fire wakes those who wait on a watch, or everyone if the kernel has lost events.
func (n *Notifier) fire(fired int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for watch, waiters := range n.waiting {
		if watch != fired && fired >= 0 {
			continue
		}
		for wake := range waiters {
			select {
			case wake <- struct{}{}:
			default:
			}
		}
		delete(n.waiting, watch)
	}
}
