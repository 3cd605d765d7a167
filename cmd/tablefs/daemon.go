package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"
)

const (
	// daemonFlag tells `mount` that it is the daemon.
	daemonFlag = "daemon"
	// readyLine is the daemon's last output before it lets go of its parent.
	readyLine = "\x00ready\n"
	// daemonLog, in the store, takes what the daemon prints from then on.
	daemonLog = "mount.log"
)

// startDaemon runs this command again in a session of its own, and returns once
// that has mounted the store or said why it cannot.
func startDaemon(app *cli.App) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	daemon := exec.Command(self, slices.Insert(flagsFirst(app, os.Args)[1:], 1, "--"+daemonFlag)...)
	daemon.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	pipe, err := daemon.StdoutPipe()
	if err != nil {
		return err
	}
	daemon.Stderr = daemon.Stdout
	// An inherited descriptor would keep a lock or a pipe of the caller's open
	// for as long as the mount. Older kernels cannot do this, and go without.
	_ = unix.CloseRange(3, ^uint(0)>>32, unix.CLOSE_RANGE_CLOEXEC)
	if err := daemon.Start(); err != nil {
		return fmt.Errorf("cannot start the daemon: %w", err)
	}
	output, err := io.ReadAll(pipe)
	output, ready := bytes.CutSuffix(output, []byte(readyLine))
	if _, writeErr := os.Stderr.Write(output); ready || err != nil {
		return errors.Join(err, writeErr)
	}
	if err := daemon.Wait(); len(output) == 0 {
		return fmt.Errorf("the daemon ended before the store was mounted: %v", err)
	}
	return errReported
}

// detach tells the parent that the mount is ready, and lets go of its output
// and its directory.
func detach(output *logOutput, store string, readOnly bool) error {
	path := filepath.Join(store, daemonLog)
	if readOnly {
		path = ""
	}
	if err := os.Chdir("/"); err != nil {
		return err
	}
	_, err := io.WriteString(os.Stdout, readyLine)
	return errors.Join(err, output.keepIn(path))
}

// notifyReady tells systemd, if that started this process, that the mount is
// ready, and that it is stopping once ctx ends or the result is called.
func notifyReady(ctx context.Context) (stopping func()) {
	notify(daemon.SdNotifyReady)
	stopping = sync.OnceFunc(func() { notify(daemon.SdNotifyStopping) })
	context.AfterFunc(ctx, stopping)
	return stopping
}

func notify(state string) {
	if _, err := daemon.SdNotify(false, state); err != nil {
		slog.Warn("cannot notify the service manager", "state", state, "error", err)
	}
}
