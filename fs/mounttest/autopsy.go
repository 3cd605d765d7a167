package mounttest

import (
	"strings"
	"syscall"
)

// Output is what a daemon that has ended printed.
func (m *Mount) Output() string {
	<-m.exited
	return m.output.String()
}

// Goroutines ends the daemon, and returns the stack of each goroutine that it had.
func (m *Mount) Goroutines() []string {
	_ = m.daemon.Process.Signal(syscall.SIGQUIT)
	return strings.Split(m.Output(), "\ngoroutine ")[1:]
}
