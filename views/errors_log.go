package views

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/tablefs/internal/fault"
)

// errorLogBytes bounds the log. The newest entry is kept whatever its size.
const errorLogBytes = 1 << 20

// errorLog holds the text of recent failures, one to a line, oldest first.
type errorLog struct {
	mu       sync.Mutex
	lines    []string
	bytes    int
	last     string // the newest line without its time
	modified time.Time
}

func (l *errorLog) add(now time.Time, path string, err error) {
	entry := strconv.Quote(path) + ": " + fault.OneLine(err.Error()) + "\n"
	l.mu.Lock()
	defer l.mu.Unlock()
	// One command often makes the same failing call several times.
	if entry == l.last && now.Sub(l.modified) < time.Second {
		return
	}
	line := now.UTC().Format(time.RFC3339) + " " + entry
	l.lines = append(l.lines, line)
	l.bytes += len(line)
	l.last, l.modified = entry, now
	for l.bytes > errorLogBytes && len(l.lines) > 1 {
		l.bytes -= len(l.lines[0])
		l.lines[0], l.lines = "", l.lines[1:]
	}
}

func (l *errorLog) file() *textFile {
	l.mu.Lock()
	defer l.mu.Unlock()
	return fixedText([]byte(strings.Join(l.lines, "")), l.modified)
}

func (r *rootDir) errorsLog(context.Context) (Node, error) { return r.errors.file(), nil }
