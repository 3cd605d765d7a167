package e2e

import (
	"context"
	"fmt"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
)

// sender runs one writer against a mount, one file at a time.
type sender struct {
	writer
	t *testing.T
	m *mounttest.Mount
	// begin starts the writer's script, with $IN standing for a directory.
	begin func(in string) job
}

// job is a process group.
type job struct {
	leader int
	// wait returns once the whole group has ended, with its output and the leader's failure.
	wait func() (string, error)
}

func newSender(t *testing.T, m *mounttest.Mount, w writer) *sender {
	s := &sender{writer: w, t: t, m: m}
	if w.prelude == "" {
		s.begin = func(in string) job { return beginScript(t, m, "IN="+in+"\n"+w.script) }
		return s
	}
	server := forkServerOf(t, w)
	s.begin = func(in string) job { return server.begin(t, m, strings.ReplaceAll(w.script, "$IN", in)) }
	return s
}

// send starts to drop a file into a table.
func (s *sender) send(table, content string) job {
	s.t.Helper()
	s.m.WriteFile("a.csv", content)
	if s.pack != "" {
		s.m.Run(s.pack)
	}
	return s.begin("mnt/" + table + "/incoming")
}

// interrupt is send, with a signal to the whole group, as from a terminal or a service manager, once the daemon has
// spooled some bytes. It returns no less than the number that the writer had sent by then.
func (s *sender) interrupt(table, content string, signal syscall.Signal, after int) (spooled int) {
	s.t.Helper()
	before := bytesWritten(s.t, s.m.PID())
	sending := s.send(table, content)
	ended := make(chan string, 1)
	go func() {
		output, err := sending.wait()
		ended <- fmt.Sprint(err, ": ", output)
	}()
	for ; len(ended) == 0 && spooled < after; spooled = bytesWritten(s.t, s.m.PID()) - before {
		time.Sleep(site.pollPause)
	}
	_ = syscall.Kill(-sending.leader, signal) // it may have ended
	spooled = bytesWritten(s.t, s.m.PID()) - before
	if report := <-ended; spooled < after {
		s.t.Fatalf("the writer ended after %d bytes: %s", spooled, report)
	}
	return spooled
}

// beginScript starts bash in a process group of its own.
func beginScript(t *testing.T, m *mounttest.Mount, script string) job {
	t.Helper()
	command := []string{"bash", "-ec", script}
	if signal.Ignored(syscall.SIGINT) { // as when the tests run in a script's background
		command = append([]string{"env", "--default-signal"}, command...)
	}
	shell := m.Command(context.Background(), command[0], command[1:]...)
	var output strings.Builder // makes Wait last until every process of the group has ended
	shell.Stdout, shell.Stderr, shell.WaitDelay, shell.SysProcAttr.Setpgid = &output, &output, time.Minute, true
	if err := m.Begin(shell); err != nil {
		t.Fatal(err)
	}
	return newJob(t, shell.Process.Pid, func() (string, error) {
		err := shell.Wait()
		return output.String(), err
	})
}

// newJob bounds the wait for a process group.
func newJob(t *testing.T, leader int, wait func() (string, error)) job {
	return job{leader, func() (string, error) {
		watchdog := time.AfterFunc(time.Minute, func() {
			t.Error("the writer hung")
			_ = syscall.Kill(-leader, syscall.SIGKILL)
		})
		defer watchdog.Stop()
		return wait()
	}}
}

func bytesWritten(t *testing.T, pid int) (written int) {
	t.Helper()
	var read int
	if _, err := fmt.Sscanf(readFile(t, fmt.Sprintf("/proc/%d/io", pid)), "rchar: %d\nwchar: %d", &read, &written); err != nil {
		t.Fatal(err)
	}
	return written
}
