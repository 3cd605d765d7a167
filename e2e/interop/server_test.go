//go:build interop

package interop

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// server is a program that runs until its test ends.
type server struct {
	name   string
	pid    int
	exited chan struct{}
}

// startServer runs a program in dir, and shows the end of its log if the test fails.
func startServer(t *testing.T, name, dir, program string, args ...string) *server {
	t.Helper()
	log, err := os.Create(filepath.Join(dir, "log"))
	must(t, err)
	ctx, kill := context.WithCancel(context.Background())
	t.Cleanup(kill)
	cmd := command(ctx, t, nil, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	must(t, cmd.Start())
	s := &server{name: name, pid: cmd.Process.Pid, exited: make(chan struct{})}
	go func() {
		defer close(s.exited)
		_, _ = cmd.Wait(), log.Close() // it ends by being killed
	}()
	t.Cleanup(func() {
		kill()
		<-s.exited
		if text, err := os.ReadFile(log.Name()); err == nil && t.Failed() {
			t.Logf("the log of %s ends:\n%s", name, tail(string(text)))
		}
	})
	return s
}

// await returns once ready succeeds, and checks that no other host can reach the server.
func (s *server) await(t *testing.T, ready func() error) {
	t.Helper()
	deadline := time.After(patience)
	for err := ready(); err != nil; err = ready() {
		select {
		case <-s.exited:
			t.Fatalf("%s ended while starting", s.name)
		case <-deadline:
			t.Fatalf("%s did not start: %v", s.name, err)
		case <-time.After(250 * time.Millisecond):
		}
	}
	s.requireLoopback(t)
}

func (s *server) requireLoopback(t *testing.T) {
	t.Helper()
	listeners := 0
	for line := range strings.Lines(run(t, nil, "ss", "--no-header", "--listening", "--tcp", "--udp", "--numeric", "--processes")) {
		if !strings.Contains(line, fmt.Sprintf("pid=%d,", s.pid)) {
			continue
		}
		listeners++
		if host, _, err := net.SplitHostPort(strings.Fields(line)[4]); err != nil || !net.ParseIP(host).IsLoopback() {
			t.Fatalf("%s listens beyond the loopback address: %s", s.name, line)
		}
	}
	if listeners == 0 {
		t.Fatalf("ss shows no port of %s", s.name)
	}
}

// freePorts returns n different ports that nothing listens on.
func freePorts(t *testing.T, n int) []string {
	t.Helper()
	var ports []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer func() { must(t, listener.Close()) }()
		_, port, err := net.SplitHostPort(listener.Addr().String())
		must(t, err)
		ports = append(ports, port)
	}
	return ports
}
