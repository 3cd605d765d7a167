package handover

import (
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
)

// patience bounds each step of a handover, in case the other daemon is stopped.
const patience = 10 * time.Second

// Offer is what a running daemon tells one that may replace it.
type Offer struct {
	Generation       uint64 // how many daemons came before it
	Source           string
	ReadOnly, Shared bool
	Transfer         int
	Supervisor       string // its NOTIFY_SOCKET
	Handshake        []byte
}

// Listener waits for the next daemon of a mount, at an abstract socket that is named after its device number.
type Listener struct{ *net.UnixListener }

func addressOf(mount *mountinfo.Info) *net.UnixAddr {
	return &net.UnixAddr{Net: "unix", Name: fmt.Sprintf("@tablefs/%d:%d", mount.Major, mount.Minor)}
}

// Listen starts the listener of a new mount.
func Listen(mount *mountinfo.Info) (*Listener, error) {
	listener, err := net.ListenUnix("unix", addressOf(mount))
	if err != nil {
		return nil, err
	}
	return &Listener{listener}, nil
}

// peerOf returns the process at the other end, which must be this user's: anyone can reach, or take, an abstract socket.
func peerOf(conn *net.UnixConn) (pid int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	var peer *unix.Ucred
	if failure := raw.Control(func(fd uintptr) { peer, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) }); failure != nil || err != nil {
		return 0, errors.Join(failure, err)
	}
	if int(peer.Uid) != os.Geteuid() {
		return 0, fault.Denied.Errorf("its daemon runs as the user %s; run this command as that user", access.NameOf(peer.Uid))
	}
	return int(peer.Pid), nil
}

// Accept returns once a daemon has said that it takes the mount, or the listener is closed. The files
// that go with the offer are the directory under the mount, and where the daemon's log goes.
func (l *Listener) Accept(d *Device, offer Offer, covered, log *os.File) (next *Link, pid int, err error) {
	if d.file == nil {
		return nil, 0, errors.New("the descriptor of /dev/fuse was not found in /proc")
	}
	offer.Handshake = d.handshake()
	for {
		conn, err := l.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return nil, 0, err
		} else if err != nil { // such as a lack of descriptors
			time.Sleep(time.Second)
			continue
		}
		next = newLink(conn)
		if pid, err = peerOf(conn); err == nil && l.offer(next, offer, d.file, covered, log) == nil {
			return next, pid, nil
		}
		next.Close()
	}
}

func (l *Listener) offer(next *Link, offer Offer, files ...syscall.Conn) error {
	var descriptors []int
	for _, file := range append(files, l) {
		raw, err := file.SyscallConn()
		if err == nil {
			err = raw.Control(func(fd uintptr) { descriptors = append(descriptors, int(fd)) })
		}
		if err != nil {
			return err
		}
	}
	var taken bool
	_ = next.conn.SetDeadline(time.Now().Add(patience))
	if _, _, err := next.conn.WriteMsgUnix([]byte{0}, unix.UnixRights(descriptors...), nil); err != nil {
		return err
	}
	if err := next.send(offer); err != nil {
		return err
	}
	return errors.Join(next.in.Decode(&taken), next.conn.SetDeadline(time.Time{}))
}

// Estate is what a running daemon has handed to one that may replace it. Until Take, dropping it changes nothing.
type Estate struct {
	Offer
	Link         *Link
	Covered, Log *os.File
	device       *os.File
	listener     *os.File
}

// Find asks the daemon of a mount for its estate.
func Find(mount *mountinfo.Info) (*Estate, error) {
	conn, err := net.DialUnix("unix", nil, addressOf(mount))
	if err != nil {
		return nil, errors.New("its daemon does not answer, as one of version 0.1.0, or in another network namespace, does not; unmount it and mount it again")
	}
	e := &Estate{Link: newLink(conn)}
	if _, err := peerOf(conn); err != nil {
		return nil, err
	}
	const files = 4
	rights := make([]byte, unix.CmsgSpace(4*files))
	_ = conn.SetDeadline(time.Now().Add(patience))
	_, size, _, _, err := conn.ReadMsgUnix(make([]byte, 1), rights)
	var descriptors []int
	if messages, _ := unix.ParseSocketControlMessage(rights[:max(size, 0)]); len(messages) == 1 {
		descriptors, _ = unix.ParseUnixRights(&messages[0])
	}
	if err == nil {
		err = e.Link.in.Decode(&e.Offer)
	}
	if err != nil || len(descriptors) != files {
		return nil, fault.Busy.Errorf("its daemon is stopped, ending, or being replaced by another; try again")
	}
	for i, file := range []**os.File{&e.device, &e.Covered, &e.Log, &e.listener} {
		*file = os.NewFile(uintptr(descriptors[i]), "handed over")
	}
	return e, conn.SetDeadline(time.Time{})
}

// Adopt prepares a server on the running daemon's connection. It must not Serve before the link has been taken.
func (e *Estate) Adopt(fs fuse.RawFileSystem, options *fuse.MountOptions) (*Device, *Listener, error) {
	defer disk.Release(e.listener)
	listener, err := net.FileListener(e.listener)
	if err != nil {
		return nil, nil, err
	}
	d, err := adopt(fs, e.device, e.Handshake, *options)
	return d, &Listener{listener.(*net.UnixListener)}, err
}
