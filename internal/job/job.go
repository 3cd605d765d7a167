package job

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/work"
)

// Kind is what a job does.
type Kind string

// Only a Query has a timeout.
const (
	Query     Kind = "query"
	Follow    Kind = "follow"
	Statement Kind = "statement"
	Load      Kind = "load"
	Compact   Kind = "compaction"
	Refresh   Kind = "refresh"
	Expire    Kind = "expiry"
)

// Job is some work, in any number of steps, and what it holds between them. It is safe for concurrent use.
type Job struct {
	ID    int64     // set by the first step
	Began time.Time // likewise
	Kind  Kind
	Origin
	// Rows counts those that it has read from tables, or loaded. Memory and Scratch are bytes that it holds now.
	Rows, Memory, Scratch atomic.Int64

	board   *Board
	account work.Account
	ended   context.Context
	end     context.CancelCauseFunc
	list    sync.Once
	files   map[*scratchFile]bool // guarded by the board's lock

	timeout time.Duration // 0 for none
	mu      sync.Mutex
	steps   int // that are running
	spent   time.Duration
	resumed time.Time
	timer   *time.Timer
}

type jobKey struct{}

// Of returns the job that a context is a step of, or nil.
func Of(ctx context.Context) *Job {
	j, _ := ctx.Value(jobKey{}).(*Job)
	return j
}

// Do runs a step under a context that also ends with the job. If that is why it fails, the error says so.
func (j *Job) Do(ctx context.Context, step func(context.Context) error) (err error) {
	defer fault.Recover(&err)
	j.list.Do(j.enter)
	if j.timeout > 0 {
		j.clock(1)
		defer j.clock(-1)
	}
	either := &stepContext{Context: ctx, job: j}
	defer either.release()
	if err = either.Err(); err == nil {
		err = step(either)
	}
	if err != nil && j.Err() != nil {
		return j.Err()
	}
	return err
}

// Err says why the job has ended, or is nil.
func (j *Job) Err() error { return context.Cause(j.ended) }

// Budget returns one through which the job's reservations are counted. A nil job counts none.
func (j *Job) Budget(b *memory.Budget) *memory.Budget {
	if j == nil {
		return b
	}
	return b.Metered(&j.Memory)
}

// Count adds to Rows. A nil job counts none.
func (j *Job) Count(rows int) {
	if j != nil {
		j.Rows.Add(int64(rows))
	}
}

// Close ends the job's steps and frees its scratch files.
func (j *Job) Close() { j.stop(context.Canceled) }

func (j *Job) enter() {
	b := j.board
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.listed == nil {
		b.listed = map[int64]*Job{}
	}
	if b.lastID++; j.Err() == nil {
		j.ID, j.Began, b.listed[b.lastID] = b.lastID, time.Now(), j
	}
}

// stop needs no help from the job, whose reader may have paused for good.
func (j *Job) stop(cause error) {
	j.end(cause)
	j.board.mu.Lock()
	files := j.board.dismiss(j)
	j.board.mu.Unlock()
	closeAll(files)
}

// clock runs only while a step does, so that a slow reader is not taken for a slow query.
func (j *Job) clock(steps int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch j.steps += steps; {
	case j.steps == 0:
		j.timer.Stop()
		j.spent += time.Since(j.resumed)
	case j.steps == 1 && steps > 0:
		j.resumed, j.timer = time.Now(), time.AfterFunc(j.timeout-j.spent, func() {
			j.stop(fault.TimedOut.Errorf("the query was ended after working for %v, which is the mount's --query-timeout; narrow it, or ask the mount's owner", j.timeout))
		})
	}
}
