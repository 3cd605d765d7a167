package views

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/table/upkeep"
	"example.com/tablefs/views/vfs"
)

// metricsTxt is for the owner alone, since its counts tell of what other users do.
func (r *rootDir) metricsTxt(context.Context) (vfs.Node, error) {
	return &vfs.Text{Modified: time.Now(), Render: func(ctx context.Context) (vfs.Content, error) {
		text, err := upkeep.Metrics(ctx, r.store)
		return bytes.NewReader(text), err
	}}, nil
}

// reportFailure counts a failed request and puts it in the daemon's log.
func reportFailure(user uint32, path string, err error) {
	metrics.Failed(err)
	level := slog.LevelError
	if fault.InRequest(err) {
		level = slog.LevelInfo
	}
	path, steps := cutSteps(path)
	event.Log(level, "failure", slog.String("path", path), event.Private("steps", steps), slog.Uint64("uid", uint64(user)), event.Error(err))
}

// cutSteps parts a path from its query steps, which hold values.
func cutSteps(path string) (start, steps string) {
	if names := strings.SplitN(path, "/", 3); len(names) == 3 && (names[0] == savedDirName || names[1] == "query") {
		return names[0] + "/" + names[1], names[2]
	}
	return path, ""
}
