package views

import (
	"context"
	"strconv"
	"sync"
	"time"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

// errorLogBytes bounds the log. The newest entry is kept whatever its size.
const errorLogBytes = 1 << 20

// errorLog holds the text of recent failures, one to a line, oldest first.
type errorLog struct {
	mu       sync.Mutex
	lines    []errorLine
	bytes    int
	last     errorLine // the newest line without its time
	modified time.Time
}

// errorLine is a failure and the user who met it.
type errorLine struct {
	User uint32
	Text string
}

// add reports whether the failure is new.
func (l *errorLog) add(now time.Time, user uint32, path string, err error) bool {
	entry := errorLine{user, strconv.Quote(path) + ": " + fault.OneLine(err.Error()) + "\n"}
	l.mu.Lock()
	defer l.mu.Unlock()
	// One command often makes the same failing call several times.
	if entry == l.last && now.Sub(l.modified) < time.Second {
		return false
	}
	l.last = entry
	l.keep(now, errorLine{user, now.UTC().Format(time.RFC3339) + " " + entry.Text})
	return true
}

func (l *errorLog) keep(now time.Time, line errorLine) {
	l.lines, l.bytes, l.modified = append(l.lines, line), l.bytes+len(line.Text), now
	for l.bytes > errorLogBytes && len(l.lines) > 1 {
		l.bytes -= len(l.lines[0].Text)
		l.lines[0], l.lines = errorLine{}, l.lines[1:]
	}
}

func (l *errorLog) bequeath() (lines []errorLine) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines, l.lines, l.bytes = l.lines, nil, 0
	return lines
}

func (l *errorLog) inherit(lines []errorLine) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, line := range lines {
		l.keep(time.Now(), line)
	}
}

// file shows a guest only their own failures, since a message can quote rows.
func (l *errorLog) file(user uint32) *vfs.Text {
	l.mu.Lock()
	defer l.mu.Unlock()
	var text []byte
	for _, line := range l.lines {
		if access.Sees(user, line.User) {
			text = append(text, line.Text...)
		}
	}
	return vfs.FixedText(text, l.modified)
}

func (r *rootDir) errorsLog(ctx context.Context) (vfs.Node, error) {
	caller, _ := access.CallerOf(ctx)
	return r.errors.file(caller.UID), nil
}
