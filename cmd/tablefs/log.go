package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/metrics"
)

// logBytes is the size at which the detached daemon's log replaces the one before it.
const logBytes = 8 << 20

var (
	logLevelFlag  = &cli.StringFlag{Name: "log-level", Value: "info", Usage: "log from `LEVEL` up: debug, info, warn or error"}
	logFormatFlag = &cli.StringFlag{Name: "log-format", Value: "text", Usage: "log in `FORMAT`: text or json"}
)

func logHandler(c *cli.Context, to io.Writer) (slog.Handler, error) {
	var level slog.Level
	if name := c.String(logLevelFlag.Name); level.UnmarshalText([]byte(name)) != nil {
		return nil, usageError(fmt.Sprintf("--log-level %q is not a level; write debug, info, warn or error", name))
	}
	options := &slog.HandlerOptions{Level: level}
	switch name := c.String(logFormatFlag.Name); name {
	case "text":
		return slog.NewTextHandler(to, options), nil
	case "json":
		return slog.NewJSONHandler(to, options), nil
	default:
		return nil, usageError(fmt.Sprintf("--log-format %q is not a format; write text or json", name))
	}
}

// startReporting turns the daemon's log and counters on.
func startReporting(handler slog.Handler) {
	event.Start(handler)
	metrics.Serve(release())
	// Otherwise the mount would end with the program that reads its log.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}

// logOutput writes to standard error, which a detached daemon points at a file of bounded size.
// Going through that descriptor keeps the report of a crash in the same file as the log.
type logOutput struct {
	mu   sync.Mutex
	path string // of the file, if there is one
}

func (o *logOutput) Write(line []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.path != "" {
		if err := o.makeRoom(len(line)); err != nil {
			return 0, err
		}
	}
	return os.Stderr.Write(line)
}

// makeRoom follows the file's name, which another mount of the store or the user may have moved.
func (o *logOutput) makeRoom(bytes int) error {
	open, err := os.Stderr.Stat()
	if err != nil {
		return err
	}
	if named, err := os.Stat(o.path); err == nil && os.SameFile(open, named) {
		if open.Size()+int64(bytes) <= logBytes {
			return nil
		}
		if err := os.Rename(o.path, o.path+".1"); err != nil {
			return err
		}
	}
	return printTo(o.path)
}

// keepIn sends all further output to a file, or nowhere if the path is empty.
func (o *logOutput) keepIn(path string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	// A full disk must not prevent the mount through which space is freed. Each line tries again.
	if o.path = path; path != "" && printTo(path) == nil {
		return nil
	}
	return printTo(os.DevNull)
}

// printTo points standard output and standard error at a file.
func printTo(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return printInto(file)
}

// printInto is printTo for an open file, which it closes.
func printInto(file *os.File) error {
	fd := int(file.Fd())
	return errors.Join(unix.Dup3(fd, syscall.Stdout, 0), unix.Dup3(fd, syscall.Stderr, 0), file.Close())
}
