package views

import "time"

// Repeater is a File that can be read again on the same snapshot.
type Repeater interface {
	File
	// Repeat returns a File with the same bytes, which is closed on its own. It
	// runs the query anew, unless a result was written whole and not read through.
	Repeat() Repeater
	// Reopened reports whether readers of the format open it once for its index and
	// again for its rows, and so need the same snapshot both times.
	Reopened() bool
	// UnreadSince reports whether such a result is being written, or was finished after some time.
	UnreadSince(time.Time) bool
}
