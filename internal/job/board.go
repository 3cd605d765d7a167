package job

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/scratch"
)

// Limits bound queries. The zero value gives the defaults.
type Limits struct {
	// Timeout, if set, bounds the time for which anyone's query is at work, and 0 is no bound. By default only guests have one.
	Timeout *time.Duration
	// Scratch, if set, bounds the bytes that all queries keep on disk. By default they may have half of what is free.
	Scratch *int64
}

// GuestTimeout is the default for users other than the owner.
const GuestTimeout = 10 * time.Minute

// Board holds the jobs of one open store. The zero value is ready, and puts no bound on scratch space.
type Board struct {
	Limits
	Create scratch.Create             // nil means the system's folder of temporary files
	Space  func() (disk.Space, error) // of the disk on which Create makes files

	mu      sync.Mutex
	lastID  int64
	listed  map[int64]*Job
	held    usage // by the jobs that share the scratch space
	allowed int64
	looked  time.Time // when allowed was worked out
	grown   int64     // since then
}

// Origin is who asked for a job.
type Origin struct {
	User uint32
	Path string // in the mount, if there is one
	// Process is nil without a mount, and returns 0 for a process that cannot be seen.
	Process func() uint32
}

// OriginOf returns that of a request.
func OriginOf(ctx context.Context) Origin {
	caller, _ := access.CallerOf(ctx)
	return Origin{access.UserOf(ctx), access.PathOf(ctx), caller.Process}
}

// New returns a job, which is listed from its first step until it is closed.
func (b *Board) New(kind Kind, origin Origin) *Job {
	j := &Job{Kind: kind, Origin: origin, board: b}
	j.account.User = origin.User
	j.ended, j.end = context.WithCancelCause(context.Background())
	switch {
	case kind != Query:
	case b.Timeout != nil:
		j.timeout = *b.Timeout
	case !access.IsOwner(origin.User):
		j.timeout = GuestTimeout
	}
	return j
}

// Run does work as a job of one step, or as part of the job that the context already has.
func (b *Board) Run(ctx context.Context, kind Kind, origin Origin, step func(context.Context) error) error {
	if Of(ctx) != nil {
		return step(ctx)
	}
	j := b.New(kind, origin)
	defer j.Close()
	return j.Do(ctx, step)
}

// List returns the jobs that a user may see, oldest first.
func (b *Board) List(user uint32) []*Job {
	b.mu.Lock()
	defer b.mu.Unlock()
	jobs := slices.SortedFunc(maps.Values(b.listed), func(x, y *Job) int { return cmp.Compare(x.ID, y.ID) })
	return slices.DeleteFunc(jobs, func(j *Job) bool { return !access.Sees(user, j.User) })
}

// Kill ends a job that a user may see.
func (b *Board) Kill(id int64, user uint32) error {
	for _, j := range b.List(user) {
		if j.ID == id {
			j.stop(fault.Killed.Errorf("the %s was ended by KILL QUERY %d", j.Kind, id))
			return nil
		}
	}
	return fault.NotFound.Errorf("nothing with the id %d is running here; take an id from a mount's _running.csv, and write KILL QUERY to that mount's _sql", id)
}
