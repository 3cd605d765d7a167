// Package mounttest runs tests against a real mount.
//
// The daemon is always a separate process: one that maps a file of its own
// mount, or starts a child there, deadlocks beyond the reach of kill -9.
//
// A Setup says how the daemon is started and as whom, so that the same tests can
// run under systemd, through fstab or in a container.
//
// Tests are skipped where the user cannot mount, except when CI is "true",
// where that is a failure.
package mounttest
