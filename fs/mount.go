package fs

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"strings"
	"sync"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"example.com/tablefs/fs/handover"
	"example.com/tablefs/fs/writers"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

const (
	subtype = "tablefs"
	// maxTransfer is the largest read or write that kernels allow by default.
	maxTransfer = 1 << 20
	// maxBackground keeps RELEASE, on which commits wait, from queueing.
	maxBackground = 128
)

// Options says how a tree is mounted.
type Options struct {
	// Source is the name that the list of mounts shows.
	Source   string
	ReadOnly bool
	// ExactSize measures a file when it is looked up, since the stand-in for an
	// unknown size is too large for a 32-bit program.
	ExactSize bool
	// Grants lets other users in. Without any, the kernel keeps them out.
	Grants access.Grants
	// Memory is the limit of the process, or 0 for none.
	Memory int64
	// Processes tells how writers end.
	Processes writers.Probe
	// Blind is told, perhaps many times, why that cannot always be seen. It may be nil.
	Blind func(writers.Blindness)
	// Replaced, if set, lets another daemon take the mount over, and is told that one's pid. The process must have no other mount.
	Replaced func(pid int)
	// Supervisor is passed on to that daemon.
	Supervisor string
}

// transfer is the largest read or write. Each request in progress has a buffer of that size, or two.
func (o Options) transfer() int {
	const share = 512
	if o.Memory == 0 || o.Memory/share >= maxTransfer {
		return maxTransfer
	}
	return int(max(1, o.Memory/share/blockSize) * blockSize)
}

// Serve mounts the tree on a MountPoint, calls ready, and
// serves until it is unmounted or ctx ends. By the time it returns, every file
// whose writer was told of success is committed.
//
// The process must not use the mount itself: mapping a file or starting a
// child there can deadlock beyond the reach of kill -9.
func Serve(ctx context.Context, tree vfs.Tree, at *MountPoint, options Options, ready func() error) error {
	m := &mount{fileSystem: newFileSystem(tree, options), at: at, served: make(chan struct{})}
	start := m.mount
	if at.estate != nil {
		start = m.takeOver
	}
	if err := start(); err != nil {
		return fmt.Errorf("cannot mount %s: %w", at.path, err)
	}
	defer m.device.Close()
	go func() {
		defer close(m.served)
		m.device.Server.Serve()
	}()
	// NewServer has finished the handshake. WaitMount would only open a file in
	// the mount, and a daemon killed just then waits for ever on its own flush.
	if err := ready(); err != nil && at.estate != nil { // the mount is in use, and no other daemon serves it now
		slog.Warn("cannot report that the mount was taken over", "error", err)
	} else if err != nil {
		return errors.Join(err, m.detach())
	}
	if !options.Processes.SeesExits() {
		m.blind(writers.NoExits)
	}
	return m.run(ctx)
}

// mount is a file system's life in the kernel.
type mount struct {
	*fileSystem
	at       *MountPoint
	settings *fuse.MountOptions
	device   *handover.Device
	listener *handover.Listener // nil if no daemon can replace this one
	served   chan struct{}      // closed when go-fuse has finished
}

func (m *mount) configure(transfer int) {
	var flags []string
	if m.options.ReadOnly {
		flags = append(flags, "ro")
	}
	m.settings = &fuse.MountOptions{
		Name:              subtype,
		FsName:            m.options.Source,
		Options:           flags,
		DirectMountStrict: direct(),
		AllowOther:        m.shared(),
		MaxWrite:          transfer,
		MaxBackground:     maxBackground,
		// With reads in the background, sendfile reads past the end of a file
		// whose size is still the placeholder.
		SyncRead: true,
		// Otherwise every read asks for the size, and so waits for the whole query.
		ExplicitDataCacheControl: true,
		// A listing would look up, and so pin, every file in it.
		DisableReadDirPlus: true,
		DisableSplice:      true,
		DisableXAttrs:      true,
		ExtraCapabilities:  fuse.CAP_DIRECT_IO_ALLOW_MMAP | fuse.CAP_ATOMIC_O_TRUNC,
		Logger:             log.New(fuseLog{}, "", 0),
	}
}

// fuseLog leaves out the failures by which go-fuse takes part in a handover.
type fuseLog struct{}

func (fuseLog) Write(line []byte) (int, error) {
	text := strings.TrimSpace(string(line))
	if !strings.Contains(text, "from fuse conn: "+fuse.EBADF.String()) && !strings.Contains(text, "failed, err: "+fuse.ENOENT.String()) {
		slog.Warn(text)
	}
	return len(line), nil
}

func (m *mount) mount() (err error) {
	m.configure(m.options.transfer())
	if m.device, err = handover.Mount(m.fileSystem, m.at.path, m.settings); err != nil || m.options.Replaced == nil {
		return err
	}
	found, err := mountedAt(m.at.path)
	if found != nil {
		m.listener, err = handover.Listen(found)
	}
	if err != nil {
		slog.Warn("this daemon cannot be replaced without unmounting", "error", err)
	}
	return nil
}

func (m *mount) takeOver() (err error) {
	e := m.at.estate
	switch {
	case e.Source != m.options.Source:
		return fault.Invalid.Errorf("it serves another store, %s; unmount it first", e.Source)
	case e.ReadOnly != m.options.ReadOnly || e.Shared != m.shared():
		return fault.Invalid.Errorf("the kernel has fixed whether it is --read-only, and whether other users can reach it; to change those, unmount it first")
	}
	m.configure(e.Transfer)
	m.generation, m.lastID, m.older = e.Generation+1, (e.Generation+1)<<generationShift, e.Link
	if m.device, m.listener, err = e.Adopt(m.fileSystem, m.settings); err != nil {
		return err
	}
	return e.Link.Take(m.inherit)
}

// run serves until the end of the mount, or of this daemon's part in it.
func (m *mount) run(ctx context.Context) error {
	handedOver := make(chan *handover.Link, 1)
	var accepting sync.WaitGroup
	if m.listener != nil {
		accepting.Go(func() { m.awaitSuccessor(handedOver) })
	}
	select {
	case <-m.served:
	case <-ctx.Done():
	case <-m.replaced:
	}
	if m.listener != nil {
		disk.Release(m.listener)
	}
	switch accepting.Wait(); {
	case len(handedOver) > 0:
		m.retire(ctx, <-handedOver, m.device.Relay(m.fileSystem, m.settings), m.served)
		m.shutDown(alreadyClosed)
	case isClosed(m.served):
		m.shutDown(m.served)
	default:
		return m.detach()
	}
	m.older.End()
	return nil
}

var alreadyClosed = func() <-chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

func (m *mount) awaitSuccessor(handedOver chan<- *handover.Link) {
	offer := handover.Offer{
		Generation: m.generation, Source: m.options.Source, ReadOnly: m.options.ReadOnly, Shared: m.shared(),
		Transfer: m.settings.MaxWrite, Supervisor: m.options.Supervisor,
	}
	for {
		next, pid, err := m.listener.Accept(m.device, offer, m.at.covered, os.Stderr)
		if err != nil {
			return
		}
		passOn, err := m.device.StopReading()
		if err == nil {
			m.background.Go(func() { passOn(m.served) })
			m.options.Replaced(pid)
			handedOver <- next
			close(m.replaced)
			return
		}
		next.Close()
		slog.Warn("cannot hand the mount over", "error", err)
	}
}

// detach is lazy, or a shell whose directory is in the mount would keep it alive.
func (m *mount) detach() error {
	defer m.older.End()
	defer m.shutDown(m.served)
	return unmount(m.at.path, unix.MNT_DETACH)
}

// MountPoint is a directory that is ready to be mounted on.
type MountPoint struct {
	path string
	// covered is the directory under the mount. Its lock tells Unmount that the
	// daemon is still at work.
	covered *os.File
	estate  *handover.Estate // of the daemon that serves it now, if this one is to replace that
}

// Supervised returns the service manager's socket and the log of the daemon that is to be replaced, if that ran under one.
func (m *MountPoint) Supervised() (socket string, log *os.File) {
	if m.estate == nil || m.estate.Supervisor == "" {
		return "", nil
	}
	return m.estate.Supervisor, m.estate.Log
}

// Path is the mount point's absolute path, without symbolic links.
func (m *MountPoint) Path() string { return m.path }

// Close lets Unmount return, so it is the last thing that a daemon does.
func (m *MountPoint) Close() error { return m.covered.Close() }
