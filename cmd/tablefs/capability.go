package main

import (
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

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
