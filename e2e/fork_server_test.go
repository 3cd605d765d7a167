package e2e

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

//go:embed testdata/fork_server.py
var forkServerSource string

// forkServer runs Python scripts without importing their modules each time, which takes seconds under emulation.
type forkServer struct {
	t        *testing.T
	requests *json.Encoder
	replies  *json.Decoder
}

func startForkServer(t *testing.T, m *mounttest.Mount, interpreter, prelude string) forkServer {
	t.Helper()
	mounttest.RequirePrograms(t, interpreter)
	server := m.Command(t.Context(), "env", "--default-signal", interpreter, "-W", "ignore", "-c", forkServerSource, prelude)
	server.Stderr = os.Stderr
	requests, inErr := server.StdinPipe()
	replies, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr, m.Begin(server)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the end of the test has killed it
	return forkServer{t, json.NewEncoder(requests), json.NewDecoder(replies)}
}

func (s forkServer) begin(script string) job {
	s.t.Helper()
	var pid int
	if err := errors.Join(s.requests.Encode(script), s.replies.Decode(&pid)); err != nil {
		s.t.Fatal(err)
	}
	return newJob(s.t, pid, func() (string, error) {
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
