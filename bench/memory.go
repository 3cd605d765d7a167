package main

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

var errOutOfMemory = errors.New("it needed more than four fifths of the machine's memory")

func machineMemory() int64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // fails only for a bad address
	return int64(info.Totalram) * int64(info.Unit)
}

// peerMemory is the limit for a peer that takes one. It leaves room for the input in the system's cache.
func peerMemory() int64 { return machineMemory() * 6 / 10 }

// guardMemory stops a peer before it exhausts the machine. Polars has no limit of its own.
func guardMemory(ctx context.Context, pid int, stop context.CancelCauseFunc) {
	for limit := machineMemory() * 4 / 5; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if peak, err := peakResident(pid); err == nil && peak > limit {
			stop(errOutOfMemory)
		}
	}
}
