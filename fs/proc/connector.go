package proc

import (
	"context"
	"encoding/binary"
	"errors"
	"math/bits"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The process connector's protocol, from linux/connector.h and linux/cn_proc.h.
const (
	connectorIndex, connectorValue = 1, 1
	listen                         = 1
	acknowledgement, exitEvent     = 0, 0x80000000
)

type connectorHeader struct {
	unix.NlMsghdr
	Index, Value, Sequence, Ack uint32
	Length, Flags               uint16
}

type event struct {
	connectorHeader
	What, CPU uint32
	_         [8]byte // the time
	// An acknowledgement has its errno in the place of Thread.
	Thread, Process, Status uint32
}

// connector hears of every exit on the machine. It exists in the first pid, user and
// network namespaces only, and needs CAP_NET_ADMIN before Linux 6.6.
type connector struct {
	socket *os.File
	conn   syscall.RawConn

	// mu is held while events are read, so that none is in flight when a wait gives up.
	mu      sync.Mutex
	watches map[ID][]*eventWatch
}

// subscribe returns nil if the connector does not answer.
func subscribe() *connector {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, unix.NETLINK_CONNECTOR)
	if err != nil {
		return nil
	}
	c := &connector{socket: os.NewFile(uintptr(fd), "process connector"), watches: map[ID][]*eventWatch{}}
	if c.conn, err = c.socket.SyscallConn(); err != nil || !startListening(fd) {
		c.close()
		return nil
	}
	go func() {
		_ = c.conn.Read(func(fd uintptr) bool { // ends when the socket is closed
			c.drain(fd)
			return false
		})
	}()
	return c
}

func startListening(fd int) bool {
	request := struct {
		connectorHeader
		Operation uint32
	}{connectorHeader{Index: connectorIndex, Value: connectorValue, Ack: uint32(os.Getpid()), Length: 4}, listen}
	request.Len, request.Type = uint32(binary.Size(request)), unix.NLMSG_DONE
	message, err := binary.Append(nil, binary.NativeEndian, request)
	const backlog = 4 << 20
	if unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, backlog) != nil {
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, backlog) // as much as is allowed
	}
	if err != nil || keepOnlyExits(fd) != nil || unix.Bind(fd, &unix.SockaddrNetlink{Groups: connectorIndex}) != nil ||
		unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{}) != nil {
		return false
	}
	// The kernel answers within the call, or in another namespace not at all.
	for e, ok := receive(fd); ok; e, ok = receive(fd) {
		if e.What == acknowledgement && e.Ack == request.Ack+1 {
			return e.Thread == 0
		}
	}
	return false
}

// keepOnlyExits spares the daemon a wake-up for each fork and exec.
func keepOnlyExits(fd int) error {
	program := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(unsafe.Offsetof(event{}.What))},
		{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: ^bits.ReverseBytes32(exitEvent), Jt: 1}, // loads are big-endian
		{Code: unix.BPF_RET | unix.BPF_K, K: uint32(unsafe.Sizeof(event{}))},
		{Code: unix.BPF_RET | unix.BPF_K},
	}
	return unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})
}

// receive returns the next event that the kernel has sent, if there is one.
func receive(fd int) (e event, ok bool) {
	for {
		n, from, err := unix.Recvfrom(fd, unsafe.Slice((*byte)(unsafe.Pointer(&e)), unsafe.Sizeof(e)), 0)
		if sender, _ := from.(*unix.SockaddrNetlink); sender != nil && sender.Pid == 0 && n == int(unsafe.Sizeof(e)) {
			return e, true
		} else if err != nil && !errors.Is(err, unix.ENOBUFS) && !errors.Is(err, unix.EINTR) {
			return e, false
		}
	}
}

func (c *connector) drain(fd uintptr) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for e, ok := receive(int(fd)); ok; e, ok = receive(int(fd)) {
		if e.What != exitEvent {
			continue
		}
		for _, w := range c.watches[ID(e.Thread)] {
			w.state = endedWith(syscall.WaitStatus(e.Status))
			close(w.ended)
		}
		delete(c.watches, ID(e.Thread))
	}
}

func (c *connector) close() { _ = c.socket.Close() }

// eventWatch waits for the exit event of one thread, which has the status of its whole process.
type eventWatch struct {
	connector *connector
	thread    ID
	ended     chan struct{}
	state     State
}

func (c *connector) watch(thread ID) Watch {
	w := &eventWatch{connector: c, thread: thread, ended: make(chan struct{}), state: State{Phase: Running}}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.watches[thread] = append(c.watches[thread], w)
	return w
}

func (w *eventWatch) Wait(ctx context.Context, patience time.Duration) State {
	select {
	case <-w.ended:
		return w.state
	case <-ctx.Done():
	case <-time.After(patience):
	}
	c := w.connector
	_ = c.conn.Control(c.drain) // fails only once the socket is closed
	c.mu.Lock()
	defer c.mu.Unlock()
	return w.state
}

func (w *eventWatch) Close() {
	c := w.connector
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watches[w.thread] = slices.DeleteFunc(c.watches[w.thread], func(other *eventWatch) bool { return other == w }); len(c.watches[w.thread]) == 0 {
		delete(c.watches, w.thread)
	}
}
