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
	"strconv"
	"sync"
	"syscall"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"

	"example.com/tablefs/fs"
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
// and its directory. It logs where the daemon before it did, if that was a service.
func detach(output *logOutput, store string, readOnly bool, inherited *os.File) error {
	path := filepath.Join(store, daemonLog)
	if readOnly {
		path = ""
	}
	if err := os.Chdir("/"); err != nil {
		return err
	}
	_, err := io.WriteString(os.Stdout, readyLine)
	if inherited != nil {
		return errors.Join(err, printInto(inherited))
	}
	return errors.Join(err, output.keepIn(path))
}

// supervisor is systemd, if that started this daemon or the first that it descends from.
type supervisor struct {
	socket string   // empty if there is none
	log    *os.File // of the daemon before
	last   sync.Once
}

const notifyVariable = "NOTIFY_SOCKET"

func newSupervisor(at *fs.MountPoint, inForeground bool) *supervisor {
	s := new(supervisor)
	if inForeground {
		s.socket = os.Getenv(notifyVariable)
	} else {
		s.socket, s.log = at.Supervised()
	}
	_ = os.Setenv(notifyVariable, s.socket) // fails only for a NUL
	return s
}

// ready also says that the mount is stopping once ctx ends.
func (s *supervisor) ready(ctx context.Context) {
	notify(daemon.SdNotifyReady)
	context.AfterFunc(ctx, s.stopping)
}

func (s *supervisor) stopping() { s.last.Do(func() { notify(daemon.SdNotifyStopping) }) }

func (s *supervisor) replacedBy(pid int) {
	s.last.Do(func() { notify("MAINPID=" + strconv.Itoa(pid)) })
}

func notify(state string) {
	if _, err := daemon.SdNotify(false, state); err != nil {
		slog.Warn("cannot notify the service manager", "state", state, "error", err)
	}
}
