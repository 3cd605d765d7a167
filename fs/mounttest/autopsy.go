package mounttest

import (
	"strings"
	"syscall"
)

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
