package mounttest

import (
	"bytes"
	"fmt"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Daemon is the process that serves a mount, however it was started.
type Daemon interface {
	PID() int
	Running() bool
	// Stop ends it in the usual way, and returns an error unless that went cleanly.
	Stop() error
	// Log is what it has printed so far.
	Log() string
}

// child is a Daemon that runs in the foreground.
type child struct {
	command *exec.Cmd
	exited  chan struct{}

	mutex  sync.Mutex
	output bytes.Buffer
}

// Spawn runs, in home, a command that serves "mnt" until it gets SIGTERM.
func Spawn(t testing.TB, home string, command *exec.Cmd) Daemon {
	t.Helper()
	c := &child{command: command, exited: make(chan struct{})}
	command.Dir, command.Stdout, command.Stderr = home, c, c
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(c.exited)
		_ = command.Wait() // Stop reads the outcome
	}()
	return c
}

func (c *child) PID() int { return c.command.Process.Pid }

func (c *child) Running() bool {
	select {
	case <-c.exited:
		return false
	default:
		return true
	}
}

func (c *child) Stop() error {
	_ = c.command.Process.Signal(syscall.SIGTERM)
	select {
	case <-c.exited:
	case <-time.After(patience):
		_ = c.command.Process.Signal(syscall.SIGQUIT) // prints its goroutines
		<-c.exited
	}
	if !c.command.ProcessState.Success() {
		return fmt.Errorf("the daemon ended with %v", c.command.ProcessState)
	}
	return nil
}

func (c *child) Write(output []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.output.Write(output)
}

func (c *child) Log() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.output.String()
}
