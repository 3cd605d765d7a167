package fs

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"example.com/tablefs/fs/writers"
	"example.com/tablefs/internal/access"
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
	f := newFileSystem(tree, options)
	var flags []string
	if options.ReadOnly {
		flags = append(flags, "ro")
	}
	server, err := fuse.NewServer(f, at.path, &fuse.MountOptions{
		Name:              subtype,
		FsName:            options.Source,
		Options:           flags,
		DirectMountStrict: direct(),
		AllowOther:        f.shared(),
		MaxWrite:          options.transfer(),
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
	})
	if err != nil {
		return fmt.Errorf("cannot mount %s: %w", at.path, err)
	}
	unmounted := make(chan struct{})
	defer f.shutDown(unmounted)
	go func() {
		defer close(unmounted)
		server.Serve()
	}()
	// NewServer has finished the handshake. WaitMount would only open a file in
	// the mount, and a daemon killed just then waits for ever on its own flush.
	if err = ready(); err == nil {
		if !options.Processes.SeesExits() {
			f.blind(writers.NoExits)
		}
		select {
		case <-unmounted:
			return nil
		case <-ctx.Done():
		}
	}
	// Lazily, or a shell whose directory is in the mount would keep it alive.
	return errors.Join(err, unmount(at.path, unix.MNT_DETACH))
}

// MountPoint is a directory that is ready to be mounted on.
type MountPoint struct {
	path string
	// covered is the directory under the mount. Its lock tells Unmount that the
	// daemon is still at work.
	covered *os.File
}

// Path is the mount point's absolute path, without symbolic links.
func (m *MountPoint) Path() string { return m.path }

// Close lets Unmount return, so it is the last thing that a daemon does.
func (m *MountPoint) Close() error { return m.covered.Close() }
