package mounttest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// User says who runs a command. The zero value is the user who runs the tests, who must be root to be any other.
type User struct {
	Credential *syscall.Credential
	// Inside puts the command in the daemon's pid namespace.
	Inside bool
}

// As returns the same mount, with its commands run by another user.
func (m *Mount) As(user User) *Mount {
	other := *m
	other.user = user
	return &other
}

// User is who runs the mount's commands.
func (m *Mount) User() User { return m.user }

// Namespace is the path of the pid namespace in which they run, or "" for that of the tests.
func (m *Mount) Namespace() string {
	if !m.user.Inside || !m.daemon.Running() { // the namespace ends with the daemon
		return ""
	}
	return fmt.Sprintf("/proc/%d/ns/pid", m.PID())
}

// Command prepares a program to run in Home. Begin starts it.
func (m *Mount) Command(ctx context.Context, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, arguments...)
	command.Dir, command.WaitDelay = m.Home, time.Second
	command.Env = append(os.Environ(), "LC_ALL=C")
	command.SysProcAttr = &syscall.SysProcAttr{Credential: m.user.Credential}
	if m.user.Credential != nil {
		command.Env = append(command.Env, "HOME="+m.Home)
	}
	return command
}

// Begin starts a Command in the user's pid namespace.
func (m *Mount) Begin(command *exec.Cmd) error {
	path := m.Namespace()
	if path == "" {
		return command.Start()
	}
	namespace, err := os.Open(path)
	if err != nil {
		return err
	}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that nothing else forks from this thread
		err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWPID)
		if err == nil {
			err = command.Start()
		}
		started <- err
	}()
	return errors.Join(<-started, namespace.Close())
}

// WriteFile makes a file in Home that belongs to the user, and that all may read.
func (m *Mount) WriteFile(name, content string) {
	m.t.Helper()
	path := filepath.Join(m.Home, name)
	err := os.WriteFile(path, []byte(content), 0o644)
	if owner := m.user.Credential; err == nil && owner != nil {
		err = os.Chown(path, int(owner.Uid), int(owner.Gid))
	}
	if err != nil {
		m.t.Fatal(err)
	}
}
