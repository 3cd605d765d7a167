package mounttest

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/moby/sys/mountinfo"

	"example.com/tablefs/fs"
	"example.com/tablefs/internal/stress"
)

// patience bounds anything that could hang on a broken mount.
var patience = stress.Pick(time.Minute, 5*time.Minute)

// Require skips the test if this user cannot mount, or fails it under CI.
func Require(t testing.TB) {
	t.Helper()
	if err := fs.Available(); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

// Mount is a running daemon. It is stopped when the test ends.
type Mount struct {
	// Home is a scratch directory that holds the mount point, "mnt".
	Home string

	t      testing.TB
	daemon Daemon
	user   User
}

// Start mounts the store home/store on home/mnt.
func Start(t testing.TB, home string, flags ...string) *Mount {
	t.Helper()
	Require(t)
	return Attach(t, home, current.launch(t, home, flags)).As(current.Owner)
}

// StartDaemon runs, in home, a command that serves "mnt" until it gets SIGTERM.
func StartDaemon(t testing.TB, home string, daemon *exec.Cmd) *Mount {
	t.Helper()
	Require(t)
	return Attach(t, home, Spawn(t, home, daemon))
}

// Attach takes charge of a daemon that has been started, and waits until it serves home/mnt.
func Attach(t testing.TB, home string, daemon Daemon) *Mount {
	t.Helper()
	m := &Mount{Home: home, t: t, daemon: daemon}
	t.Cleanup(func() {
		if daemon.Running() {
			m.Stop()
		}
		DetachUnder(home)
	})
	Eventually(t, "the mount is ready", func() bool {
		if !daemon.Running() {
			t.Fatalf("the daemon ended: %s", daemon.Log())
		}
		var disk syscall.Statfs_t
		const fuseMagic = 0x65735546
		return syscall.Statfs(m.Path(""), &disk) == nil && disk.Type == fuseMagic
	})
	return m
}

// In returns the same mount for a subtest, to which its failures then go.
func (m *Mount) In(t testing.TB) *Mount {
	other := *m
	other.t = t
	return &other
}

// Path gives the full path of a name in the mount.
func (m *Mount) Path(name string) string { return filepath.Join(m.Home, "mnt", name) }

// PID is the daemon's process id.
func (m *Mount) PID() int { return m.daemon.PID() }

// Log is what the daemon has printed so far.
func (m *Mount) Log() string { return m.daemon.Log() }

// Stop ends the daemon, by SIGTERM unless the Setup has another way, and fails the test unless that goes cleanly.
func (m *Mount) Stop() {
	m.t.Helper()
	if err := m.daemon.Stop(); err != nil {
		m.t.Errorf("%v:\n%s", err, m.Log())
	}
}

// Kill ends the daemon as a crash would, leaving a stale mount point.
func (m *Mount) Kill() { m.end(syscall.SIGKILL) }

func (m *Mount) end(signal syscall.Signal) {
	if m.daemon.Running() {
		_ = syscall.Kill(m.PID(), signal)
	}
	m.awaitEnd()
}

func (m *Mount) awaitEnd() {
	Eventually(m.t, "the daemon has ended", func() bool { return !m.daemon.Running() })
}

// Try runs a bash script in Home, and returns its output and errors together.
func (m *Mount) Try(script string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var output bytes.Buffer
	shell := m.Command(ctx, "bash", "-c", script)
	shell.Stdout, shell.Stderr = &output, &output
	err := m.Begin(shell)
	if err == nil {
		err = shell.Wait()
	}
	return output.String(), err
}

// Run is Try for a script in which every command must succeed.
func (m *Mount) Run(script string) string {
	m.t.Helper()
	output, err := m.Try("set -e\n" + script)
	if err != nil {
		m.t.Fatalf("%s\n%v: %s", script, err, output)
	}
	return output
}

// Expect runs a script and checks its output.
func (m *Mount) Expect(script, want string) {
	m.t.Helper()
	if got := m.Run(script); got != want {
		m.t.Errorf("%s\n got: %q\nwant: %q", script, got, want)
	}
}

// Eventually waits until a condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// DetachUnder unmounts whatever a test left mounted under its directory.
func DetachUnder(dir string) {
	mounts, _ := mountinfo.GetMounts(mountinfo.PrefixFilter(dir))
	for _, mount := range mounts {
		// Only root may detach a busy mount without the helper.
		if fs.Unmount(mount.Mountpoint) != nil && syscall.Unmount(mount.Mountpoint, syscall.MNT_DETACH) != nil {
			_ = exec.Command("fusermount3", "-u", "-z", mount.Mountpoint).Run()
		}
	}
}

// RequirePrograms skips the test if one of the programs is not installed, or
// fails it under CI.
func RequirePrograms(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "true" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

// Output is what a daemon that has ended printed.
func (m *Mount) Output() string {
	m.awaitEnd()
	return m.Log()
}

// Goroutines ends the daemon, and returns the stack of each goroutine that it had.
func (m *Mount) Goroutines() []string {
	m.end(syscall.SIGQUIT)
	return strings.Split(m.Log(), "\ngoroutine ")[1:]
}

// DataPython returns the python that scripts/install-python-tools installs, which
// has pandas, Polars, pyarrow and DuckDB. Without it the test is skipped, or
// fails under CI.
func DataPython(t testing.TB) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	python := filepath.Join(cache, "tablefs-tools", "bin", "python")
	RequirePrograms(t, python)
	return python
}
