package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const mountTimeout = 30 * time.Second

// A mount is a tablefs daemon serving a temporary folder.
type mount struct {
	program, folder string
	daemon          *exec.Cmd
	exited          chan struct{}
	exitError       error // set before exited is closed
}

// startMount returns once the mount answers. The end of ctx kills the daemon,
// which frees any call that is stuck on it; unmount must still be called.
func startMount(ctx context.Context, program, store string, flags []string) (*mount, error) {
	folder, err := os.MkdirTemp("", "tablefs-bench-")
	if err != nil {
		return nil, err
	}
	daemon := exec.CommandContext(ctx, program, slices.Concat([]string{"mount", "--foreground"}, flags, []string{store, folder})...)
	// The daemon logs each load and statement, which is of interest only if it fails.
	var logged bytes.Buffer
	daemon.Stderr = &logged
	// Should the benchmark itself be killed, the daemon unmounts and leaves too.
	daemon.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	if err := daemon.Start(); err != nil {
		return nil, errors.Join(err, os.Remove(folder))
	}
	m := &mount{program: program, folder: folder, daemon: daemon, exited: make(chan struct{})}
	go func() {
		if err := daemon.Wait(); err != nil {
			m.exitError = fmt.Errorf("%w\n%s", err, logged.Bytes())
		}
		close(m.exited)
	}()
	if err := m.awaitReady(); err != nil {
		m.abandon()
		return nil, errors.Join(err, os.Remove(folder))
	}
	return m, nil
}

func (m *mount) path(elements ...string) string {
	return filepath.Join(m.folder, filepath.Join(elements...))
}

func (m *mount) awaitReady() error {
	deadline := time.After(mountTimeout)
	for !exists(m.path("_help.txt")) {
		select {
		case <-m.exited:
			return errors.Join(errors.New("tablefs exited without mounting"), m.exitError)
		case <-deadline:
			return fmt.Errorf("tablefs did not mount within %s", mountTimeout)
		case <-time.After(time.Millisecond):
		}
	}
	return nil
}

// unmount leaves no daemon, mount or folder behind, even when it reports an error.
func (m *mount) unmount() error {
	err := m.stop()
	if err != nil {
		m.abandon()
		if !errors.Is(err, m.exitError) {
			err = errors.Join(err, m.exitError)
		}
	}
	return errors.Join(err, os.Remove(m.folder))
}

func (m *mount) stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), mountTimeout)
	defer cancel()
	if err := execute(ctx, m.program, "unmount", m.folder); err != nil {
		return err
	}
	select {
	case <-m.exited:
		return m.exitError
	case <-ctx.Done():
		return fmt.Errorf("tablefs was still running %s after the unmount", mountTimeout)
	}
}

// abandon kills the daemon and detaches its mount. Either may be gone already;
// a mount that stays shows up as a folder that cannot be removed.
func (m *mount) abandon() {
	_ = m.daemon.Process.Kill()
	<-m.exited
	_ = execute(context.Background(), "fusermount3", "-u", "-z", m.folder)
}

// explain adds the mount's own account of a failure to the bare errno.
func (m *mount) explain(err error) error {
	if err == nil {
		return nil
	}
	account, _ := os.ReadFile(m.path("_errors.log")) // a dead mount has none
	return fmt.Errorf("%w\n%s", err, account)
}
