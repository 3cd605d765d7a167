package views

import (
	"cmp"
	"context"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table"
	"example.com/tablefs/table/drop"
)

// streamFile takes rows for a table. It reads as empty.
type streamFile struct {
	*textFile
	table *table.Table
}

func (d *tableDir) stream(context.Context) (Node, error) {
	return &streamFile{fixedText(nil, time.Time{}), d.table}, nil
}

func (f *streamFile) Attr() Attr { return Attr{Mode: writableFile} }

func (f *streamFile) Append(context.Context) (Appender, error) {
	return &streamWriter{table: f.table, processes: map[uint32]*drop.Appender{}}, nil
}

// streamWriter has an appender for each process, so that those that share a
// descriptor cannot finish each other's rows.
type streamWriter struct {
	table     *table.Table
	processes map[uint32]*drop.Appender
	// lost waits for Close, since an error from Flush would fail the other processes too.
	lost error
}

func (w *streamWriter) Write(ctx context.Context, p []byte) error {
	caller, _ := CallerOf(ctx)
	if w.processes[caller.PID] == nil {
		appender, err := w.table.NewAppender()
		if err != nil {
			return err
		}
		w.processes[caller.PID] = appender
	}
	err := w.processes[caller.PID].Write(ctx, p)
	if err != nil {
		delete(w.processes, caller.PID)
	}
	return err
}

func (w *streamWriter) Flush(ctx context.Context, killed bool) error {
	caller, _ := CallerOf(ctx)
	appender := w.processes[caller.PID]
	delete(w.processes, caller.PID)
	switch {
	case appender == nil:
		return nil
	case killed, caller.PID == 0: // outside the daemon's pid namespace, a kill looks like a close
		w.lost = cmp.Or(w.lost, abandon(appender))
		return nil
	}
	return appender.Finish(ctx)
}

func (w *streamWriter) Close(context.Context) error {
	for _, appender := range w.processes {
		w.lost = cmp.Or(w.lost, abandon(appender))
	}
	return w.lost
}

func abandon(appender *drop.Appender) error {
	if appender.Unfinished() == 0 {
		return nil
	}
	return fault.BadData.Errorf("left out an unfinished line of %d bytes, since its writer did not end normally; send that row again", appender.Unfinished())
}
