package handover

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/memory"
)

// Device is a mount's connection to the kernel.
type Device struct {
	file   *os.File // for replies, and for the next daemon
	served int      // the descriptor that go-fuse uses
	Server *fuse.Server
}

// Mount is fuse.NewServer for a process that has no other mount. The Device's file is nil if it cannot be found.
func Mount(fs fuse.RawFileSystem, path string, options *fuse.MountOptions) (*Device, error) {
	server, err := fuse.NewServer(fs, path, options)
	if err != nil {
		return nil, err
	}
	d := &Device{Server: server}
	descriptors, _ := os.ReadDir("/proc/self/fd") // go-fuse does not tell which is its own
	for _, entry := range descriptors {
		if target, _ := os.Readlink("/proc/self/fd/" + entry.Name()); target == "/dev/fuse" {
			d.served, _ = strconv.Atoi(entry.Name())
			if fd, err := unix.FcntlInt(uintptr(d.served), unix.F_DUPFD_CLOEXEC, 0); err == nil {
				d.file = os.NewFile(uintptr(fd), target)
			}
		}
	}
	return d, nil
}

// adopt starts a server on a connection whose handshake another daemon made, by playing that again through a socket.
func adopt(fs fuse.RawFileSystem, file *os.File, handshake []byte, options fuse.MountOptions) (*Device, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	kernel := os.NewFile(uintptr(pair[1]), "handshake")
	defer disk.Release(kernel)
	if _, err := kernel.Write(handshake); err != nil {
		return nil, err
	}
	options.DirectMountStrict = false
	server, err := fuse.NewServer(fs, "/dev/fd/"+strconv.Itoa(pair[0]), &options)
	if err != nil {
		return nil, err
	}
	return &Device{file, pair[0], server}, unix.Dup3(int(file.Fd()), pair[0], unix.O_CLOEXEC)
}

func (d *Device) handshake() []byte {
	in := d.Server.KernelSettings()
	in.Length = uint32(unsafe.Sizeof(*in))
	return Raw(&in.InHeader)
}

// Raw returns a request as the kernel sent it, given the header that go-fuse passes to a handler.
func Raw(header *fuse.InHeader) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(header)), header.Length)
}

// Close lets go of the connection, which ends once no daemon has it.
func (d *Device) Close() {
	if d.file != nil {
		disk.Release(d.file)
	}
}

// StopReading returns once go-fuse has read its last request. The result passes on the
// replies to those that it has not answered yet, until served closes when Serve has returned.
//
// go-fuse reads and writes through one descriptor, and cannot be told to stop. So that
// becomes a file which cannot be read, and in which replies of any size line up whole.
func (d *Device) StopReading() (passOn func(served <-chan struct{}), err error) {
	fd, err := unix.MemfdCreate("replies", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	replies := os.NewFile(uintptr(fd), "replies")
	sink, err := os.OpenFile("/proc/self/fd/"+strconv.Itoa(fd), os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		defer disk.Release(sink)
		err = unix.Dup3(int(sink.Fd()), d.served, unix.O_CLOEXEC)
	}
	if err != nil {
		return nil, errors.Join(err, replies.Close())
	}
	for d.Server.DebugData() != "readers: 0" {
		restartReads()
	}
	return func(served <-chan struct{}) {
		defer disk.Release(replies)
		for at, pause, last := int64(0), time.Millisecond, false; !last; pause = min(pause+pause/4, 50*time.Millisecond) {
			select {
			case <-served:
				last = true
			case <-time.After(pause):
			}
			at = d.passOn(replies, at)
		}
	}, nil
}

// restartReads sends each thread the signal that the runtime ignores. A read that it interrupts starts again, on the new file.
func restartReads() {
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		_ = unix.Tgkill(os.Getpid(), id, unix.SIGURG) // it may have ended
	}
	time.Sleep(time.Millisecond)
}

// passOn sends the whole replies from an offset on, each of which starts with its length, and returns where they end.
func (d *Device) passOn(replies io.ReaderAt, at int64) int64 {
	for {
		var length [4]byte
		if _, err := replies.ReadAt(length[:], at); err != nil {
			return at
		}
		reply := make([]byte, binary.NativeEndian.Uint32(length[:]))
		if _, err := replies.ReadAt(reply, at); err != nil {
			return at
		}
		d.reply(reply)
		at += int64(len(reply))
	}
}

// reply cannot fail but for a request that has been answered or aborted.
func (d *Device) reply(message []byte) { _, _ = d.file.Write(message) }

// Relay returns a function that runs a request which another daemon has read, and answers it to the kernel.
func (d *Device) Relay(fs fuse.RawFileSystem, options *fuse.MountOptions) func(request []byte) {
	const headers = 4 << 10
	protocol := fuse.NewProtocolServer(fs, options)
	protocol.HandleRequest([][]byte{d.handshake()}, [][]byte{make([]byte, headers)})
	var buffers memory.Pool[[]byte]
	return func(request []byte) {
		reply := buffers.Get()
		defer buffers.Put(reply)
		*reply = slices.Grow((*reply)[:0], headers+options.MaxWrite)[:headers+options.MaxWrite]
		if n, _ := protocol.HandleRequest([][]byte{request}, [][]byte{*reply}); n > 0 && headerOf(request).Opcode != interruptCode {
			d.reply((*reply)[:n])
		}
	}
}

const interruptCode = 36

func headerOf(request []byte) *fuse.InHeader { return (*fuse.InHeader)(unsafe.Pointer(&request[0])) }

// interruption is the request by which the kernel tells of a signal for the caller of another.
func interruption(request []byte) []byte {
	in := &fuse.InterruptIn{InHeader: *headerOf(request), Unique: headerOf(request).Unique}
	in.Length, in.Opcode, in.InHeader.Unique = uint32(unsafe.Sizeof(*in)), interruptCode, 0
	return Raw(&in.InHeader)
}

// Lookup returns the request to look a name up. Unlike Raw, it also serves for one that was relayed.
func Lookup(header fuse.InHeader, name string) []byte {
	size := unsafe.Sizeof(header)
	header.Length = uint32(int(size) + len(name) + 1)
	return slices.Concat(unsafe.Slice((*byte)(unsafe.Pointer(&header)), size), []byte(name), []byte{0})
}
