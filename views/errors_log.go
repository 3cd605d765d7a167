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
	user uint32
	text string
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
	line := now.UTC().Format(time.RFC3339) + " " + entry.text
	l.lines = append(l.lines, errorLine{user, line})
	l.bytes += len(line)
	l.last, l.modified = entry, now
	for l.bytes > errorLogBytes && len(l.lines) > 1 {
		l.bytes -= len(l.lines[0].text)
		l.lines[0], l.lines = errorLine{}, l.lines[1:]
	}
	return true
}

// file shows a guest only their own failures, since a message can quote rows.
func (l *errorLog) file(user uint32) *vfs.Text {
	l.mu.Lock()
	defer l.mu.Unlock()
	var text []byte
	for _, line := range l.lines {
		if line.user == user || access.IsOwner(user) {
			text = append(text, line.text...)
		}
	}
	return vfs.FixedText(text, l.modified)
}

func (r *rootDir) errorsLog(ctx context.Context) (vfs.Node, error) {
	caller, _ := access.CallerOf(ctx)
	return r.errors.file(caller.UID), nil
}
