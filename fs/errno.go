package fs

import (
	"context"
	"errors"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/internal/fault"
)

var errnoOfKind = map[fault.Kind]syscall.Errno{
	fault.Invalid:   syscall.EINVAL,
	fault.BadData:   syscall.EBADMSG,
	fault.NotFound:  syscall.ENOENT,
	fault.Exists:    syscall.EEXIST,
	fault.NotEmpty:  syscall.ENOTEMPTY,
	fault.Denied:    syscall.EACCES,
	fault.ReadOnly:  syscall.EROFS,
	fault.TooLarge:  syscall.EFBIG,
	fault.Busy:      syscall.EBUSY,
	fault.OverQuota: syscall.EDQUOT,
	fault.Killed:    syscall.ECANCELED,
	fault.TimedOut:  syscall.ETIME,
}

// diskErrnos mean the same to the caller as they did to the store. Others do
// not: a file missing from the store is damage, not a wrong name.
var diskErrnos = []syscall.Errno{syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS}

// signal is an answer that steers the kernel and is no failure to log.
type signal syscall.Errno

func (s signal) Error() string { return syscall.Errno(s).Error() }

const (
	// errLookAgain makes the kernel resolve the path afresh and retry.
	errLookAgain   = signal(syscall.ESTALE)
	errNoSuchName  = signal(syscall.ENOENT)
	errNoAccess    = signal(syscall.EACCES)
	errBadHandle   = signal(syscall.EBADF)
	errUnsupported = signal(syscall.EINVAL)
	errStopped     = signal(syscall.ENOTCONN)
)

// errFixedMode is the one refusal that is EPERM, which is what chmod and chown return.
var errFixedMode = fault.Denied.Errorf("modes and owners cannot be changed here; let others in with `tablefs mount --readers GROUP` or `--writers GROUP`")

// logged is a failure that is already in the error log.
type logged struct{ error }

func (l logged) Unwrap() error { return l.error }

func worthLogging(err error) bool {
	return !errors.As(err, new(signal)) && !errors.As(err, new(logged)) && !errors.Is(err, context.Canceled)
}

func statusOf(err error) fuse.Status {
	if err == nil {
		return fuse.OK
	}
	if s, ok := errors.AsType[signal](err); ok {
		return fuse.Status(s)
	}
	if errors.Is(err, errFixedMode) {
		return fuse.EPERM
	}
	for _, errno := range diskErrnos {
		if errors.Is(err, errno) {
			return fuse.Status(errno)
		}
	}
	if errno, ok := errnoOfKind[fault.KindOf(err)]; ok {
		return fuse.Status(errno)
	}
	return fuse.EIO
}
