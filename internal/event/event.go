// Package event is the daemon's log of what it has done. It is silent until Start, so that a
// command or a program that uses the Go API prints only warnings, which go to slog directly.
//
// A log is often collected where more people can read it than can read the store, and outlives
// a purge. So values from rows and queries appear only at the debug level.
package event

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"example.com/tablefs/internal/fault"
)

var handler atomic.Pointer[slog.Handler]

// Start sends events and warnings to a handler.
func Start(h slog.Handler) {
	slog.SetDefault(slog.New(h))
	handler.Store(&h)
}

// Enabled reports whether events of a level are logged.
func Enabled(level slog.Level) bool {
	h := handler.Load()
	return h != nil && (*h).Enabled(context.Background(), level)
}

// Log writes one line. A log that cannot be written does not fail the work.
func Log(level slog.Level, name string, attrs ...slog.Attr) {
	if Enabled(level) {
		record := slog.NewRecord(time.Now(), level, name, 0)
		record.AddAttrs(attrs...)
		_ = (*handler.Load()).Handle(context.Background(), record)
	}
}

// Seconds gives a duration to the microsecond.
func Seconds(d time.Duration) slog.Attr {
	return slog.Float64("seconds", float64(d.Microseconds())/1e6)
}

// Private is text that may hold values from rows. It is left out above the debug level.
func Private(key, text string) slog.Attr {
	if text == "" || !Enabled(slog.LevelDebug) {
		return slog.Attr{}
	}
	return slog.String(key, text)
}

// Error gives the kind of a failure, and its text unless that is private. It is empty for nil.
func Error(err error) slog.Attr {
	if err == nil {
		return slog.Attr{}
	}
	text := slog.String("error", err.Error())
	if fault.InRequest(err) {
		text = Private("error", err.Error())
	}
	return slog.GroupAttrs("", slog.String("kind", fault.Code(err)), text)
}
