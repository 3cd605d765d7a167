package e2e

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

//go:embed testdata/fork_server.py
var forkServerSource string

// forkServer runs Python scripts without importing their modules each time, which takes seconds under emulation.
// It serves one script at a time, and ends with the tests, at the end of its input.
type forkServer struct {
	requests *json.Encoder
	replies  *json.Decoder
}

// forkServers has the server of each writer, by name.
var forkServers sync.Map

func forkServerOf(t *testing.T, w writer) forkServer {
	t.Helper()
	if server, ok := forkServers.Load(w.name); ok {
		return server.(forkServer)
	}
	interpreter := "python3"
	if w.dataPython {
		interpreter = mounttest.DataPython(t)
	}
	mounttest.RequirePrograms(t, interpreter)
	python := exec.Command("env", "--default-signal", interpreter, "-W", "ignore", "-c", forkServerSource, w.prelude)
	python.Stderr = os.Stderr
	requests, inErr := python.StdinPipe()
	replies, outErr := python.StdoutPipe()
	if err := errors.Join(inErr, outErr, python.Start()); err != nil {
		t.Fatal(err)
	}
	server := forkServer{json.NewEncoder(requests), json.NewDecoder(replies)}
	forkServers.Store(w.name, server)
	return server
}

// begin starts a script where the mount's commands run, and as their user.
func (s forkServer) begin(t *testing.T, m *mounttest.Mount, script string) job {
	t.Helper()
	request := struct {
		Script, Dir, Namespace string
		User                   *syscall.Credential
	}{script, m.Home, m.Namespace(), m.User().Credential}
	var pid int
	if err := errors.Join(s.requests.Encode(request), s.replies.Decode(&pid)); err != nil {
		t.Fatal(err)
	}
	return newJob(t, pid, func() (string, error) {
		var end struct {
			Output string
			Status int
		}
		err := s.replies.Decode(&end)
		if err == nil && end.Status != 0 {
			err = fmt.Errorf("exit status %d", end.Status)
		}
		return end.Output, err
	})
}
