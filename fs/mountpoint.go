package fs

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"example.com/tablefs/fs/handover"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
)

const (
	helper = "fusermount3"
	device = "/dev/fuse"
	// daemonWait bounds the wait for a daemon to finish after its unmount.
	daemonWait = time.Minute
)

// Available returns nil if this user can mount, and otherwise says what to do.
func Available() error {
	const without = "`tablefs load` and `tablefs cat` work without FUSE"
	if _, err := exec.LookPath(helper); err != nil && !direct() {
		return fmt.Errorf("cannot mount: %s is not installed or not on PATH; install the fuse3 package (for example `sudo apt install fuse3`). %s", helper, without)
	}
	switch err := unix.Access(device, unix.R_OK|unix.W_OK); {
	case errors.Is(err, os.ErrNotExist):
		return fmt.Errorf("cannot mount: %s does not exist; run `sudo modprobe fuse`, or start the container with `--device %[1]s --cap-add SYS_ADMIN`. %s", device, without)
	case err != nil:
		return fmt.Errorf("cannot mount: this user may not open %s (%w); ask an administrator to run `chmod 666 %[1]s`, its usual mode, or to add you to the device's group. %[3]s", device, err, without)
	}
	return nil
}

// Claim prepares a mount point: it creates the directory if it is missing, and
// detaches a mount whose daemon has died.
// With replace, one whose daemon is running is got ready to be taken over.
func Claim(path string, replace bool) (*MountPoint, error) {
	if _, err := disk.AbsPath(path); err != nil {
		return nil, err
	}
	resolved, mounted, err := locate(path)
	if errors.Is(err, os.ErrNotExist) {
		if err = os.MkdirAll(path, 0o700); err == nil {
			resolved, mounted, err = locate(path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as a mount point: %w", path, err)
	}
	if mounted != nil {
		if stale := isStale(resolved); !stale && !replace {
			return nil, fault.Busy.Errorf("%s is already mounted; run `tablefs unmount` on it first, or add --replace", path)
		} else if !stale {
			estate, err := handover.Find(mounted)
			if err != nil {
				return nil, fmt.Errorf("cannot replace the mount at %s: %w", path, err)
			}
			return &MountPoint{resolved, estate.Covered, estate}, nil
		}
		if err := unmount(resolved, unix.MNT_DETACH); err != nil {
			return nil, err
		}
	}
	covered, err := os.OpenFile(resolved, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot use %s as a mount point: %w", path, err)
	}
	if err := unix.Flock(int(covered.Fd()), unix.LOCK_SH); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot lock the mount point %s: %w", path, err), covered.Close())
	}
	return &MountPoint{path: resolved, covered: covered}, nil
}

// Unmount detaches a mount and waits until its daemon has finished.
func Unmount(path string) error {
	resolved, mounted, err := locate(path)
	switch {
	case err != nil:
		return fmt.Errorf("cannot unmount %s: %w", path, err)
	case mounted == nil:
		return fault.Invalid.Errorf("cannot unmount %s: no tablefs store is mounted there", path)
	case isStale(resolved):
		return unmount(resolved, unix.MNT_DETACH)
	}
	if err := unmount(resolved, 0); err != nil {
		return fmt.Errorf("%w; if it is busy, close its files and leave its directories (`fuser -vm` on the mount point lists who has not)", err)
	}
	return awaitDaemon(resolved)
}

func awaitDaemon(path string) error {
	covered, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = covered.Close() }()
	for began := time.Now(); time.Since(began) < daemonWait; time.Sleep(2 * time.Millisecond) {
		if err := unix.Flock(int(covered.Fd()), unix.LOCK_EX|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			return err
		}
	}
	return fault.Busy.Errorf("%s is unmounted, but its daemon is still at work after %v", path, daemonWait)
}

// locate resolves a path and tells whether a store is mounted on it. It sends
// that mount no request, since its daemon may be dead.
func locate(path string) (resolved string, mounted *mountinfo.Info, err error) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", nil, err
	}
	resolved, err = os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	if err = errors.Join(err, unix.Close(fd)); err != nil {
		return "", nil, err
	}
	mounted, err = mountedAt(resolved)
	return resolved, mounted, err
}

// mountedAt returns the store that is mounted at a resolved path, or nil.
func mountedAt(path string) (*mountinfo.Info, error) {
	mounts, err := mountinfo.GetMounts(func(m *mountinfo.Info) (skip, stop bool) {
		return m.Mountpoint != path || m.FSType != "fuse."+subtype, false
	})
	if len(mounts) == 0 {
		return nil, err
	}
	return mounts[len(mounts)-1], nil
}

// isStale asks with statfs, which the kernel never answers from a cache.
func isStale(path string) bool {
	err := unix.Statfs(path, new(unix.Statfs_t))
	return errors.Is(err, unix.ENOTCONN) || errors.Is(err, unix.ECONNABORTED)
}

// direct reports whether the system calls are made here, which root may do, in place of the helper.
func direct() bool {
	_, err := exec.LookPath(helper)
	return err != nil && os.Geteuid() == 0
}

// unmount takes 0 or MNT_DETACH.
func unmount(path string, flags int) error {
	if direct() {
		if err := unix.Unmount(path, flags|unix.UMOUNT_NOFOLLOW); err != nil {
			return &os.PathError{Op: "unmount", Path: path, Err: err}
		}
		return nil
	}
	options := "-u"
	if flags&unix.MNT_DETACH != 0 {
		options = "-uz"
	}
	output, err := exec.Command(helper, options, "--", path).CombinedOutput()
	if err != nil && len(output) > 0 {
		return errors.New(string(bytes.TrimSpace(output)))
	}
	return err
}
