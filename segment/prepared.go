package segment

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/staging"
)

// Prepared is a durable transaction that is not yet visible. It must end in
// Commit or Abort; if the process ends first, it commits.
type Prepared struct {
	table         *Table
	id            manifest.Key
	change        *manifest.Change
	request       manifest.Request
	blob          []byte // the inline segments
	evenIfDropped bool   // a dropped table keeps the files that it refuses, and can be cleaned
	stages        []*staging.Stage
	drafts        []*staging.Draft            // of each stage
	badRows       map[int]staging.KeptBadRows // by the position of their load
	used          []manifest.Key              // kept files to delete after the commit
	logged        bool                        // the log may have the prepare record
	done          bool

	resource     wait.Resource
	acknowledged wait.Heartbeat
}

// Loads returns the transaction's loads with their IDs.
func (p *Prepared) Loads() []manifest.Load { return p.change.Loads }

// Commit makes the transaction visible. It needs no sync and no disk space. If
// the log cannot be written or locked even so, the transaction shows as
// committed, and the next write or recovery records that.
func (p *Prepared) Commit() {
	if p.done {
		return
	}
	t := p.table
	p.done = true
	defer p.end()
	if err := t.Log.Write(commitlog.Briefly, func(*manifest.State) error {
		return t.Log.Append(commitlog.Briefly, &manifest.Record{Kind: manifest.KindCommit, ID: p.id, Time: t.Dir.Now()}, nil, 0)
	}); err != nil {
		t.Log.Decide(p.id, manifest.KindCommit)
		if asideErr := t.Log.CommitAside(p.id); asideErr != nil || !wait.GaveUp(err) {
			slog.Warn("a commit is durable but not yet in the log", "table", t.Name(), "error", errors.Join(err, asideErr))
		}
	} else if p.change.Swaps() { // so that opening the table no longer reads the segments that went
		// The next commit tries again, and reports a failure.
		_ = t.Log.Write(commitlog.Briefly, func(st *manifest.State) error { return t.Log.CheckpointIfDue(commitlog.Briefly, st) })
	}
	t.Log.Announce()
	t.Store.commits.note(t)
	t.Store.arrivals.note(t)
	reportLoads(t, p.change)
	p.returnDrafts(staging.DraftCommitted)
	for _, k := range p.used {
		_ = t.Dir.Remove(t.Dir.KeptPath(k)) // recovery deletes what this leaves
	}
}

// Abort cancels the transaction durably, after which its stages can be prepared
// again. If it fails, the transaction stays invisible and a later write records
// the abort, but a crash before then commits it. After Commit it does nothing.
func (p *Prepared) Abort() error {
	if p.done {
		return nil
	}
	defer p.end()
	if p.logged {
		p.done = true
		p.table.Log.Decide(p.id, manifest.KindAbort)
		err := p.table.Log.Flush(commitlog.Briefly)
		if wait.GaveUp(err) {
			err = p.table.Log.AbortAside(p.id)
		}
		p.table.Log.Announce()
		if err != nil {
			p.returnDrafts(staging.DraftInDoubt)
			return fmt.Errorf("cannot cancel a transaction of table %q: %w", p.table.Name(), err)
		}
	}
	p.done, p.logged = true, false
	p.returnDrafts(staging.DraftOpen)
	for _, bad := range p.badRows {
		bad.Spool.Unkeep()
	}
	return nil
}

// end tells other processes that there is nothing more to wait for.
func (p *Prepared) end() {
	p.acknowledged.Erase()
	p.table.Dir.Waiter.Released(p.resource)
}

func (p *Prepared) returnDrafts(outcome staging.DraftState) {
	for i, d := range p.drafts {
		p.stages[i].Return(d, outcome)
	}
}

// reportLoads counts and logs the loads of a commit. Those of a materialized view only repeat rows of its tables.
func reportLoads(t *Table, ch *manifest.Change) {
	if t.Listing.Materialized() {
		return
	}
	for i := range ch.Loads {
		load := &ch.Loads[i]
		level := countLoad(load, ch.Operation)
		if ch.Operation != manifest.StreamOperation {
			t.Dir.Events.Add(event.Entry{
				Event: string(load.Status), Table: t.Name(), File: load.File, Load: load.ID,
				Rows: &load.Rows, BadRows: &load.BadRows, Bytes: &load.Bytes, UID: &load.UID,
			})
		}
		if !event.Enabled(level) {
			continue
		}
		event.Log(level, "load",
			slog.String("table", t.Name()), slog.String("file", load.File), slog.String("status", string(load.Status)),
			slog.Uint64("load", load.ID), slog.Int64("rows", load.Rows), slog.Int64("bad_rows", load.BadRows), slog.Int64("bytes", load.Bytes),
			event.Seconds(durationOf(load)), slog.Uint64("uid", uint64(load.UID)), event.Private("note", load.Note))
	}
}

// countLoad returns the level at which the load is logged.
func countLoad(load *manifest.Load, operation string) slog.Level {
	switch {
	case operation == manifest.StreamOperation:
		metrics.StreamedRows.Add(load.Rows)
		return slog.LevelDebug
	case load.Status == manifest.Rejected:
		metrics.Rejected.Add(1)
		return slog.LevelWarn
	case load.Status == manifest.Duplicate:
		metrics.Duplicates.Add(1)
	default:
		metrics.Loaded.Add(1)
		metrics.LoadedRows.Add(load.Rows)
		metrics.LoadedBytes.Add(load.Bytes)
	}
	return slog.LevelInfo
}

func durationOf(l *manifest.Load) time.Duration {
	if l.Started.IsZero() || l.Finished.Before(l.Started) {
		return 0
	}
	return l.Finished.Sub(l.Started)
}
