package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// A worker is a peer's process, one of the programs in the workers folder. It
// runs statements in the peer's own language and reports how long each took.
type worker struct {
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
}

func startWorker(process *exec.Cmd) (*worker, error) {
	process.Stderr = os.Stderr
	requests, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	return &worker{process, requests, json.NewDecoder(replies)}, nil
}

func (w *worker) run(statement string) (timing, error) {
	if err := json.NewEncoder(w.requests).Encode(statement); err != nil {
		return timing{}, fmt.Errorf("cannot send %q: %w", statement, err)
	}
	var reply struct {
		Seconds float64 `json:"seconds"`
		Error   string  `json:"error"`
	}
	if err := w.replies.Decode(&reply); err != nil {
		return timing{}, fmt.Errorf("no reply to %q: %w", statement, err)
	}
	if reply.Error != "" {
		return timing{}, fmt.Errorf("%q failed: %s", statement, reply.Error)
	}
	return timing{Elapsed: time.Duration(reply.Seconds * float64(time.Second))}, nil
}

func (w *worker) pid() int { return w.process.Process.Pid }

func (w *worker) peakMemory() (int64, error) { return peakResident(w.pid()) }

func (w *worker) close() error {
	return errors.Join(w.requests.Close(), w.process.Wait())
}
